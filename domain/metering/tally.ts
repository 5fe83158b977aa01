import type { Accumulator } from "./aggregation.js";
import type { Windows } from "./windows.js";

/** What some events add up to, before any allowance or price. */
export interface Subtotal extends Accumulator {
  /** The sum of `Price.ofEvent`. */
  priced: bigint;
}

/** Of one line. */
export interface Tally extends Subtotal {
  windows: Windows | undefined;
  latestEventUs: number;
  /** By its start: the share of each slice of the line's part, other than the first. */
  slices: Map<number, Subtotal> | undefined;
}

export function emptyTally(): Tally {
  return { value: 0n, count: 0, order: undefined, windows: undefined, priced: 0n, latestEventUs: 0, slices: undefined };
}

/** Whether it has had an event, or holds a level that an earlier one set. */
export function isFed(tally: Tally | undefined): boolean {
  return tally !== undefined && (tally.count > 0 || tally.value !== 0n);
}

export function isSameTally(a: Tally, b: Tally): boolean {
  return (
    isSame(a, b) &&
    a.latestEventUs === b.latestEventUs &&
    areSame(a.windows?.accumulators, b.windows?.accumulators) &&
    areSame(a.slices, b.slices)
  );
}

type Figures = Accumulator & Partial<Subtotal>;
const EMPTY: Figures = { value: 0n, count: 0 };

function isSame(a: Figures, b: Figures): boolean {
  const sameOrder = a.order?.join() === b.order?.join();
  return a.value === b.value && a.count === b.count && (a.priced ?? 0n) === (b.priced ?? 0n) && sameOrder;
}

function areSame(a: ReadonlyMap<number, Figures> | undefined, b: ReadonlyMap<number, Figures> | undefined): boolean {
  return [...(a?.keys() ?? []), ...(b?.keys() ?? [])].every((key) =>
    isSame(a?.get(key) ?? EMPTY, b?.get(key) ?? EMPTY),
  );
}
