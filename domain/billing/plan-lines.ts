import type { Plan } from "../catalog/index.js";
import {
  type Decimal,
  grouped,
  type Interval,
  joined,
  lengthOf,
  max,
  pooled,
  portion,
  roundMoney,
  sumOf,
} from "../values/index.js";
import type { AddOn } from "./add-ons.js";
import { type LineName, NOTHING, termLine } from "./line-name.js";
import type { ChargeTotal } from "./reckon.js";
import { isFree, type Stretch } from "./stretches.js";
import type { Terms } from "./terms.js";
import type { BilledLine } from "./value-usage.js";

export function due(name: LineName, cost: Decimal, part: Interval | null = null): BilledLine {
  return { name, valuation: { ...NOTHING, cost }, unitCost: 0n, part };
}

export function partOf({ cycle }: Terms, { fromUs }: Interval, { toUs }: Interval): Interval | null {
  return fromUs === cycle.startUs && toUs === cycle.endUs ? null : { fromUs, toUs };
}

function feeOf(span: Stretch, { spec }: Plan = span.plan): Decimal {
  return isFree(span) ? 0n : (spec.fee ?? 0n);
}

/** The main plan's, then the add-ons', each of which has its plan's name as its `charge`. */
export function feeLines(terms: Terms): BilledLine[] {
  const line = (name: LineName, fee: Decimal, part: Interval): BilledLine =>
    due(name, portion(fee, lengthOf(part), terms.cycle.wholeUs), partOf(terms, part, part));
  const main = joined(terms.spans, (a, b) => feeOf(a) === feeOf(b));
  const addOns = addOnsOf(terms).flatMap((own) =>
    joined(own, (a, b) => a.plan.name === b.plan.name && a.fee === b.fee && a.quantity === b.quantity),
  );
  return [
    ...main.map((part, rank) => line(termLine("fee", null, rank), feeOf(part), part)),
    ...addOns.map((part, rank) => {
      const { valuation, ...rest } = line(termLine("fee", part.plan.name, rank), part.fee, part);
      return { ...rest, valuation: { ...valuation, quantity: part.quantity, billable: part.quantity } };
    }),
  ];
}

/** The fees that are invoiced as the cycle starts: those in advance that hold then, as if they lasted to its boundary. */
export function advanceFees(terms: Terms): { readonly addOn: AddOn | undefined; readonly fee: Decimal }[] {
  const { startUs, endUs, wholeUs, nominal, currency } = terms.cycle;
  const first = terms.spans[0] as Stretch;
  const lengthUs = startUs <= nominal.fromUs ? wholeUs : Math.min(Math.max(nominal.toUs, endUs) - startUs, wholeUs);
  return [undefined, ...first.addOns].flatMap((addOn) => {
    const plan = addOn?.plan ?? first.plan;
    const fee =
      plan.spec.feeTiming === "advance" ? roundMoney(portion(feeOf(first, plan), lengthUs, wholeUs), currency) : 0n;
    return fee > 0n ? { addOn, fee } : [];
  });
}

interface AddOnSpan extends AddOn, Interval {
  readonly span: number;
  readonly fee: Decimal;
}

function addOnsOf({ spans }: Terms): AddOnSpan[][] {
  const all = spans.flatMap((own, span) =>
    own.addOns.map((addOn) => ({ ...addOn, fromUs: own.fromUs, toUs: own.toUs, span, fee: feeOf(own, addOn.plan) })),
  );
  return [...grouped(all, ({ id }) => id).values()];
}

/**
 * Each plan has its minimum to itself. The main plan's top-up is reckoned from the rounded lines, so that the invoice
 * comes to it exactly.
 */
export function minimumLines(
  terms: Terms,
  lines: readonly BilledLine[],
  charges: readonly ChargeTotal[],
): BilledLine[] {
  const { spans, cycle } = terms;
  const round = (amount: Decimal): Decimal => roundMoney(amount, cycle.currency);
  const usageOf = ({ span, plan }: AddOnSpan): Decimal =>
    sumOf(charges, ({ charge, net }) => (plan.charges.has(charge) ? (net[span] as Decimal) : 0n));
  const addOns = addOnsOf(terms);
  const ofAddOns = addOns.flatMap((own, rank) => {
    const having = own.filter(({ plan }) => plan.spec.minimum !== undefined);
    const counted = round(pooled(having, ({ fee }) => fee, cycle.wholeUs)) + round(sumOf(having, usageOf));
    const topUp = pooled(having, ({ plan }) => plan.spec.minimum, cycle.wholeUs) - counted;
    return topUp > 0n ? due(termLine("minimum", (having[0] as AddOnSpan).plan.name, rank + 1), topUp) : [];
  });

  const minimumOf = (span: Stretch): Decimal | undefined => (isFree(span) ? undefined : span.plan.spec.minimum);
  const without = [...spans.entries()].filter(([, span]) => minimumOf(span) === undefined);
  if (without.length === spans.length) return ofAddOns;
  const outside =
    pooled(
      without.map(([, span]) => span),
      (span) => feeOf(span),
      cycle.wholeUs,
    ) +
    sumOf(without, ([index]) => sumOf(charges, ({ net }) => net[index] as Decimal)) +
    sumOf(addOns.flat(), (own) => (minimumOf(spans[own.span] as Stretch) === undefined ? 0n : usageOf(own)));
  const own = lines.filter(({ name }) => name.kind !== "fee" || name.charge === null);
  const counted = sumOf(own, ({ valuation }) => round(valuation.cost)) - round(outside);
  return [...ofAddOns, due(termLine("minimum"), max(pooled(spans, minimumOf, cycle.wholeUs) - counted, 0n))];
}
