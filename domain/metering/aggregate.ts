import type { Line } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import { indexAt } from "../periods/calendar.js";
import type { Decimal } from "../values/decimal.js";
import type { Sample } from "./aggregation.js";
import { type Meter, scale } from "./meter.js";
import { Windows } from "./windows.js";

/** Windows are counted from the period's start. A day is a day in the period's time zone. */
export function windowAt(period: Period, { spec }: Meter, timeUs: number): number {
  if (spec.window === undefined) return 0;
  return indexAt({ anchorUs: period.startUs, timezone: period.timezone, cadence: spec.window }, timeUs);
}

/** Step 4. Adds one event to a line's tally. */
export function aggregate({ tally, period }: Line, meter: Meter, sample: Sample): void {
  const timeUs = sample.order[0];
  if (meter.spec.window === undefined) {
    meter.strategy.add(tally, sample);
  } else {
    tally.windows ??= new Windows();
    tally.windows.add(meter.strategy, windowAt(period, meter, timeUs), sample);
  }
  tally.count += 1;
  if (timeUs > tally.latestEventUs) tally.latestEventUs = timeUs;
}

/** The period's quantity on this line. */
export function quantityOf({ tally, period }: Line, meter: Meter): Decimal {
  const { spec, strategy } = meter;
  if (tally.windows === undefined) return scale(spec, strategy.quantity(tally));
  return scale(spec, tally.windows.rollUp(strategy, spec, windowAt(period, meter, period.endUs - 1) + 1));
}
