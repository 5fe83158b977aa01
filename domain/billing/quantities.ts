import { type Meter, type Subtotal, scale, type Tally } from "../metering/index.js";
import { type Decimal, divideHalfEven, portion, sumOf } from "../values/index.js";
import { heldQuantity } from "./held.js";
import type { Part, Run } from "./run.js";
import type { WindowGrid } from "./window-grid.js";

/** Of one group of a run: a tally, if it has one, for each part. */
export type Tallies = readonly (Tally | undefined)[];

/** The quantity of a part, or of as much of it as lies before `untilUs`, which is the end of one of its slices. */
export function quantityOf(run: Run, part: Part, tallies: Tallies, index: number, untilUs = part.toUs): Decimal {
  const { meter, grid } = run;
  if (meter === undefined) return 0n;
  if (meter.sharing === "windows") {
    const upTo = (timeUs: number): Decimal => windowsUpTo(meter, grid as WindowGrid, tallies[0], timeUs);
    return upTo(untilUs) - (part.fromUs === run.cycle.startUs ? 0n : upTo(part.fromUs));
  }
  const tally = tallies[index];
  if (tally === undefined) return 0n;
  if (meter.sharing === "held") {
    // Differences of the running quantity, so that the parts add up to what the cycle would have in one piece.
    const before = sumOf(tallies.slice(0, index), (earlier) => earlier?.value ?? 0n);
    const own = tally.value - sumOf(slicesFrom(tally, untilUs), ({ value }) => value);
    return heldQuantity(meter, run.cycle, before + own) - heldQuantity(meter, run.cycle, before);
  }
  const { spec, strategy } = meter;
  if (grid && meter.sharing === "level") {
    const count = grid.indexAt(part.toUs - 1) - grid.indexAt(part.fromUs) + 1;
    return scale(spec, tally.windows?.ranking(strategy, spec, count) ?? 0n);
  }
  let quantity = tally.windows ? tally.windows.sumBefore(strategy, Infinity) : strategy.quantity(tally);
  if (untilUs < part.toUs) for (const later of slicesFrom(tally, untilUs)) quantity -= strategy.quantity(later);
  return scale(spec, quantity);
}

export function slicesFrom(tally: Tally | undefined, timeUs: number): Subtotal[] {
  return [...(tally?.slices ?? [])].filter(([fromUs]) => fromUs >= timeUs).map(([, subtotal]) => subtotal);
}

/** Windows that are shared by time are all kept in the tally of the run's first part. */
function windowsUpTo({ spec, strategy }: Meter, grid: WindowGrid, tally: Tally | undefined, timeUs: number): Decimal {
  const windows = tally?.windows;
  if (windows === undefined) return 0n;
  const { index, elapsedUs, lengthUs } = grid.markAt(timeUs);
  const cut = elapsedUs === 0 ? 0n : portion(windows.quantityAt(strategy, index), elapsedUs, lengthUs);
  const sum = windows.sumBefore(strategy, index) + cut;
  return scale(spec, spec.rollup === "average" ? divideHalfEven(sum, BigInt(grid.count)) : sum);
}
