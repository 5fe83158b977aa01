import type { Group } from "../facts/index.js";
import type { Where } from "../metering/index.js";
import {
  apportion,
  type Decimal,
  grouped,
  type Interval,
  lengthOf,
  max,
  ONE,
  roundMoney,
  sumOf,
} from "../values/index.js";
import type { Bill } from "./bill.js";
import { Credit, type Fund, type Payment } from "./credit.js";
import { unpaid } from "./credit-cells.js";
import { termLine, type Usage } from "./line-name.js";
import { reckon } from "./reckon.js";
import type { Stretch } from "./stretches.js";
import type { Terms } from "./terms.js";

/** Some of a charge's cost, after discounts and the customer's grants, that arose in one slice of the cycle. */
export interface Unpaid {
  readonly charge: string;
  /** It stands for the groups that the filters treat alike. */
  readonly group: Group;
  readonly fromUs: number;
  readonly amount: Decimal;
}

/** How finely to tell the unpaid cost apart. */
export interface Slicing {
  /** In order, and covering the cycle. */
  readonly slices: readonly Interval[];
  readonly wheres: readonly Where[];
}

const ENDLESS = ONE ** 3n;

/** Funds that pay after every grant, and never run out. Going through the events with them shows when cost arose. */
export function probesOf({ slices, wheres }: Slicing): Fund[] {
  const probe = { priority: 2 ** 32, charges: null, where: null, spans: null, startUs: null, expiresUs: null };
  return [
    ...slices.map(({ fromUs, toUs }) => ({
      ...probe,
      id: probeId(fromUs),
      startUs: fromUs,
      expiresUs: toUs,
      room: ENDLESS,
    })),
    ...wheres.map((where, index) => ({ ...probe, id: `\0where ${index}`, where, room: 0n })),
  ];
}

function probeId(fromUs: number): string {
  return `\0${fromUs}`;
}

/**
 * What the invoice asks for its usage, unrounded, and that as its lines round it. `probed` is from paying in order with
 * `probesOf`.
 */
export function unpaidOf(
  terms: Terms,
  usage: Usage,
  { lines, payments, funds }: Bill,
  slicing: Slicing,
  probed: readonly Payment[],
): { readonly parts: Unpaid[]; readonly rounded: Decimal } {
  const credit = new Credit(terms, reckon(terms, usage).charges, [...funds, ...probesOf(slicing)]);
  credit.restate(payments.map((payment) => (slicing.wheres.length > 0 ? { ...payment, group: undefined } : payment)));
  const probedBy = grouped(probed, ({ charge, span, group = {} }) => `${span} ${credit.lotOf(group)} ${charge}`);
  const latest = new Map<string | null, number>();
  for (const { charge, meter, tally } of usage.values()) {
    const isAdditive = terms.at(tally.latestEventUs).metering.meters.get(meter ?? "")?.additive;
    if (isAdditive) latest.set(charge, Math.max(latest.get(charge) ?? 0, tally.latestEventUs));
  }
  const parts = credit.cells.flatMap((cell) => {
    const { charge, span, lot, freeUntilUs } = cell;
    if (freeUntilUs !== Infinity || unpaid(cell) <= 0n) return [];
    const own = probedBy.get(`${span} ${lot.key} ${charge}`) ?? [];
    const seen = slicing.slices.map(({ fromUs }) =>
      sumOf(own, (each) => (each.grantId === probeId(fromUs) ? each.amount : 0n)),
    );
    const { fromUs, toUs } = timeOfRest(terms.spans[span] as Stretch, latest.get(charge), own.length > 0);
    const times = slicing.slices.map((slice) =>
      BigInt(Math.max(lengthOf({ fromUs: Math.max(fromUs, slice.fromUs), toUs: Math.min(toUs, slice.toUs) }), 0)),
    );
    const spread = apportion(max(unpaid(cell) - sumOf(seen, (amount) => amount), 0n), times);
    const weights = seen.map((amount, index) => amount + (spread[index] as Decimal));
    return apportion(unpaid(cell), weights).flatMap((amount, index) =>
      amount > 0n ? { charge, group: lot.group, fromUs: (slicing.slices[index] as Interval).fromUs, amount } : [],
    );
  });
  if (terms.isFree || terms.isPartlyFree) {
    return {
      parts,
      rounded: roundMoney(
        sumOf(parts, ({ amount }) => amount),
        terms.cycle.currency,
      ),
    };
  }
  credit.payTheRest();
  const paid = lines.find(({ name }) => name.key === termLine("credit").key)?.valuation.credit ?? 0n;
  return { parts, rounded: max(credit.invoiced() - paid, 0n) };
}

/**
 * When the cost arose that the probes did not see. Of an additive meter that is with the newest events, which are not
 * stored yet, or with any where none were read. Other cost is for the time itself.
 */
function timeOfRest(span: Interval, latestUs: number | undefined, isProbed: boolean): Interval {
  if (latestUs === undefined || latestUs < span.fromUs) return span;
  const toUs = Math.min(latestUs + 1, span.toUs);
  return { fromUs: isProbed ? toUs - 1 : span.fromUs, toUs };
}
