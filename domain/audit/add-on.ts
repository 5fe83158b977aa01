import { byKey, type Decimal, ONE } from "../values/index.js";
import type { SubscriptionRow } from "./agreement.js";
import type { ChargeTerms } from "./charge-terms.js";
import { exact, toDecimal } from "./exact.js";
import type { Metering } from "./terms.js";

/** The terms with an add-on beside them. A meter or a charge that they have already stands. */
export function withAddOn(
  main: Metering,
  own: Metering,
  { plan, quantity = ONE }: SubscriptionRow,
  rank: number,
): Metering {
  const times = <Amount extends Decimal | undefined>(amount: Amount): Amount =>
    (amount && toDecimal(exact(amount).times(exact(quantity)))) as Amount;
  const meters = new Map([...own.meters, ...main.meters]);
  const charges = [...own.charges]
    .filter(([name]) => !main.charges.has(name))
    .map(([name, { counts, limits, lists }]): [string, ChargeTerms] => {
      const { allowance, minimum, maximum } = limits;
      const more = counts.meter ? [] : [{ where: {}, factor: quantity }];
      return [
        name,
        {
          counts: { ...counts, meter: counts.meter && meters.get(counts.name as string) },
          limits: { ...limits, allowance: times(allowance), minimum: times(minimum), maximum: times(maximum) },
          lists: lists.map((list) => ({ ...list, factors: [...list.factors, ...more] })),
        },
      ];
    });
  const names = charges.map(([name]) => name);
  const discounts = own.discounts.map((each) => ({
    ...each,
    charges: names.filter((name) => each.charges?.includes(name) ?? true),
  }));
  const [fee, minimum] = main.isFree ? [0n, undefined] : [times(own.fee), times(own.minimum)];
  return {
    ...main,
    meters,
    charges: new Map([...main.charges, ...charges].sort(byKey)),
    credits: [...main.credits, ...own.credits.map((each) => ({ ...each, amount: times(each.amount) }))],
    discounts: [...main.discounts, ...discounts],
    addOns: [...main.addOns, { rank, plan, quantity, fee, inAdvance: own.inAdvance, minimum, charges: names }],
  };
}
