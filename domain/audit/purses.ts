import type { Where } from "../metering/index.js";
import { grouped } from "../values/index.js";
import { selects } from "./costs.js";
import { byTime, type Cycle, type Interval } from "./cycle.js";
import { type Exact, exact } from "./exact.js";
import type { Portion } from "./portions.js";
import { keyOf } from "./sameness.js";
import type { Span } from "./spans.js";

/** A grant, and what the cycles before this one have left of it. It is valid over its interval. */
export interface Purse extends Interval {
  readonly id: string;
  readonly priority: number;
  /** Undefined pays for every charge. */
  readonly charges?: readonly string[];
  /** Undefined pays for every group. */
  readonly where?: Where;
  /** When it was entered, if it has no start. */
  readonly enteredUs?: number;
  /** It has `left` what it had paid of this cycle, and that stays paid. */
  readonly isRevoked?: boolean;
  /** For a plan's credit: the spans that have it. */
  readonly spans?: readonly Span[];
  left: Exact;
}

/** `all` has the cycle's spans. Free time is not paid by a grant that came once invoiced time or the cycle's end had followed it. */
export function mayPay(purse: Purse, { charge, span, groups }: Portion, all: readonly Span[]): boolean {
  const { charges, where, spans, enteredUs = purse.startUs } = purse;
  const cameAfter = ({ isFree, startUs }: Span): boolean => !isFree && span.endUs <= startUs && startUs <= enteredUs;
  if (span.isFree && !spans && (all.some(cameAfter) || all.every(({ endUs }) => endUs <= enteredUs))) return false;
  return (charges?.includes(charge) ?? true) && (spans?.includes(span) ?? true) && selects(where, groups[0] ?? {});
}

/** One pool for each set of charges and groups that the plan's credit pays, in free time and in invoiced time. */
export function planCredits(cycle: Cycle, all: readonly Span[]): Purse[] {
  const given = all.flatMap((span) => span.credits.map((credit) => ({ ...credit, span })));
  const pools = grouped(given, ({ span, charges, where }) => keyOf([span.isFree, charges, { where }]));
  const purses = [...pools.values()].map((pool, index): Purse => {
    const spans = pool.map(({ span }) => span);
    const left = byTime(
      pool.map(({ amount, span }) => [exact(amount), span]),
      cycle.wholeUs,
    );
    const { startUs, endUs } = cycle;
    const { charges, where } = pool[0] ?? {};
    return { id: `plan:${index}`, priority: 0, charges, where, spans, startUs, endUs, left };
  });
  return purses.filter(hasMoney);
}

/** One that has none for a cycle is no part of its bill. */
export const hasMoney = ({ left }: Purse): boolean => left.gt(0);

/** The lowest priority, then the fewest charges, then one with a `where`, then the earliest expiry, then the lowest id. */
export function payingOrder(a: Purse, b: Purse): number {
  const width = ({ charges }: Purse): number => (charges ? new Set(charges).size : Infinity);
  const expiry = ({ spans, endUs }: Purse): number => spans?.at(-1)?.endUs ?? endUs;
  const compare = <Value>(x: Value, y: Value): number => (x < y ? -1 : Number(x > y));
  return (
    a.priority - b.priority ||
    compare(width(a), width(b)) ||
    compare(!a.where, !b.where) ||
    compare(expiry(a), expiry(b)) ||
    compare(a.id, b.id)
  );
}
