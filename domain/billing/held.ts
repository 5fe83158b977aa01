import type { Meter, Tally } from "../metering/index.js";
import { DAY_US, type Decimal, divideHalfEven, HOUR_US, type Interval, ONE, SECOND_US } from "../values/index.js";
import type { Gauge, Level } from "./gauge.js";
import { groupKeyOf } from "./line-name.js";
import { groupOf, type Series, sliceOf } from "./measure.js";
import type { Part, Run } from "./run.js";
import type { Terms } from "./terms.js";

const UNITS_US = { day: DAY_US, hour: HOUR_US, second: SECOND_US } as const;

/** Gives the tally for the time that a level spends in a part, or undefined to leave that time out. */
export type HeldIn = (series: Series, part: Part) => Tally | undefined;

const runsByTerms = new WeakMap<Terms, readonly Run[]>();

function gaugeRunsOf(terms: Terms): readonly Run[] {
  let runs = runsByTerms.get(terms);
  if (runs === undefined) {
    runs = [...terms.runs.values()].flat().filter(({ gauge }) => gauge);
    runsByTerms.set(terms, runs);
  }
  return runs;
}

/** The gauges that the cycle's charges bill, each once. */
export function gaugesOf(terms: Terms): Gauge[] {
  return [...new Map(gaugeRunsOf(terms).map(({ gauge }) => [gauge?.key, gauge as Gauge])).values()];
}

/** Adds a level that is held over some time to every charge that bills it, or with a sign of -1 takes it off. */
export function addHeld(terms: Terms, level: Level, { fromUs, toUs }: Interval, sign: 1n | -1n, heldIn: HeldIn): void {
  if (level.value === 0n) return;
  for (const run of gaugeRunsOf(terms)) {
    if (run.gauge?.key !== level.gauge) continue;
    const group = groupOf(run, level.event);
    const groupKey = groupKeyOf(group);
    const series: Series = { run, group, groupKey, parts: run.partsFor(group, groupKey) };
    for (const part of series.parts) {
      for (const slice of part.slices) {
        const heldUs = Math.min(toUs, slice.toUs) - Math.max(fromUs, slice.fromUs);
        const tally = heldUs > 0 ? heldIn(series, part) : undefined;
        if (tally === undefined) continue;
        const amount = sign * level.value * BigInt(heldUs);
        tally.value += amount;
        const own = sliceOf(tally, part, slice.fromUs);
        if (own) own.value += amount;
      }
    }
  }
}

/** Σ level × microseconds in the meter's unit, with its multiplier, dividing last. */
export function heldQuantity({ spec }: Meter, { wholeUs }: Run["cycle"], held: bigint): Decimal {
  const { unit = "cycle", multiplier = ONE } = spec;
  return divideHalfEven(held * multiplier, BigInt(unit === "cycle" ? wholeUs : UNITS_US[unit]) * ONE);
}
