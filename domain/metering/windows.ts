import { type Decimal, divideCeiling, divideHalfEven, ONE, sumOf } from "../values/decimal.js";
import type { Accumulator, Aggregation, Sample } from "./aggregation.js";
import type { MeterSpec } from "./meter-schema.js";

/** The windows of one line that have had an event. Each is a row of its own, so an event writes one of them. */
export class Windows {
  readonly accumulators = new Map<number, Accumulator>();
  /** The windows changed since they were last stored. */
  readonly changed = new Set<number>();
  /** The sum of their quantities, and those in ascending order. Each is kept only once a rollup has asked for it. */
  #total: Decimal | undefined;
  #ranked: Decimal[] | undefined;

  add(strategy: Aggregation, index: number, sample: Sample): void {
    const accumulator = this.accumulators.get(index) ?? { value: 0n, count: 0 };
    if (accumulator.count > 0) {
      const before = strategy.quantity(accumulator);
      this.#ranked?.splice(countBelow(this.#ranked, before), 1);
      if (this.#total !== undefined) this.#total -= before;
    }
    strategy.add(accumulator, sample);
    accumulator.count += 1;
    const after = strategy.quantity(accumulator);
    this.#ranked?.splice(countBelow(this.#ranked, after), 0, after);
    if (this.#total !== undefined) this.#total += after;
    this.accumulators.set(index, accumulator);
    this.changed.add(index);
  }

  /** `count` is how many windows the period has. Those with no event count as 0. */
  rollUp(strategy: Aggregation, { rollup = "sum", percentile = 100n * ONE }: MeterSpec, count: number): Decimal {
    if (rollup === "sum" || rollup === "average") {
      this.#total ??= sumOf(this.accumulators.values(), strategy.quantity);
      return rollup === "sum" ? this.#total : divideHalfEven(this.#total, BigInt(count));
    }
    this.#ranked ??= [...this.accumulators.values()].map(strategy.quantity).sort((a, b) => Number(a - b));
    const ranked = this.#ranked;
    // The nearest rank, from 0; the maximum is the 100th percentile. The empty windows sit just above the negative ones.
    const rank = Math.max(1, Number(divideCeiling(percentile * BigInt(count), 100n * ONE))) - 1;
    const negatives = countBelow(ranked, 0n);
    const empty = count - ranked.length;
    if (rank >= negatives && rank < negatives + empty) return 0n;
    return ranked[rank < negatives ? rank : rank - empty] ?? 0n;
  }
}

function countBelow(ascending: readonly Decimal[], value: Decimal): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] as Decimal) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
