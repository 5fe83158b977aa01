import { type Meter, type Sample, scale, Windows } from "../metering/index.js";
import { type Decimal, divideHalfEven } from "../values/index.js";

/** A meter that is not additive, over one row's events. Windows that have none of them are left out. */
export class BucketMeasure {
  readonly #windows = new Windows();

  constructor(private readonly meter: Meter) {}

  add(window: number, sample: Sample): void {
    this.#windows.add(this.meter.strategy, window, sample);
  }

  get quantity(): Decimal {
    const { spec, strategy } = this.meter;
    const count = this.#windows.accumulators.size;
    if (spec.rollup === "max" || spec.rollup === "percentile") {
      return scale(spec, this.#windows.ranking(strategy, spec, count));
    }
    const sum = this.#windows.sumBefore(strategy, Infinity);
    return scale(spec, spec.rollup === "average" ? divideHalfEven(sum, BigInt(count)) : sum);
  }
}
