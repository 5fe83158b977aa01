import type { Line } from "../../../domain/accounts/line.js";
import type { Period } from "../../../domain/accounts/period.js";
import { windowAt } from "../../../domain/metering/aggregate.js";
import type { Meter } from "../../../domain/metering/meter.js";
import { Windows } from "../../../domain/metering/windows.js";
import { boundary } from "../../../domain/periods/calendar.js";
import { invariant, MeterlineError } from "../../../domain/values/error.js";
import { DAY_US, HOUR_US } from "../../../domain/values/instant.js";
import type { Cell, Slicing } from "./event-store.js";
import type { Series } from "./series.js";

/** Each day of a time zone is a branch of one SQL expression. */
const MAX_ZONED_DAYS = 1000;

/** Cuts the period so that no cell lies across a window's edge or one of the dates. */
export function slicingOf(period: Period, meter: Meter, datesUs: readonly number[] = []): Slicing {
  const { startUs: fromUs, endUs: toUs, timezone } = period;
  const { window } = meter.spec;
  const cutsUs = datesUs.filter((dateUs) => fromUs < dateUs && dateUs < toUs);
  let stepUs = window && { hour: HOUR_US, day: DAY_US }[window];
  if (window === "day" && timezone !== "UTC") {
    stepUs = undefined;
    const days = windowAt(period, meter, toUs - 1) + 1;
    if (days > MAX_ZONED_DAYS) {
      throw new MeterlineError("invalidRange", `A range has at most ${MAX_ZONED_DAYS} daily windows in ${timezone}`);
    }
    for (let day = 1; day < days; day++) cutsUs.push(boundary({ anchorUs: fromUs, timezone, cadence: "day" }, day));
  }
  return { fromUs, toUs, stepUs, cutsUs: [...new Set(cutsUs)].sort((a, b) => a - b) };
}

/** Leaves the line's tally as the rater would, had it added the cell's events one by one. */
export function tallyCell({ tally, period }: Line, series: Series, cell: Cell): void {
  const { meter } = series;
  let accumulator: { value: bigint; count: number } = tally;
  if (meter.spec.window !== undefined) {
    const index = windowAt(period, meter, cell.firstUs);
    tally.windows ??= new Windows();
    accumulator = tally.windows.accumulators.get(index) ?? { value: 0n, count: 0 };
    tally.windows.accumulators.set(index, accumulator);
    tally.count += cell.count;
  }
  invariant(accumulator.count === 0 || meter.additive, "only an additive meter is cut at a price's date");
  accumulator.value += series.accumulated(cell);
  accumulator.count += cell.count;
  if (meter.spec.weight === undefined) tally.priced += cell.product;
}
