import { Rejection, type UsageEvent } from "../events/index.js";
import type { Group } from "../facts/index.js";
import {
  type Meter,
  propertyOf,
  type Reading,
  readMeter,
  type Sample,
  type Subtotal,
  scale,
  type Tally,
  Windows,
} from "../metering/index.js";
import { type Decimal, intervalAt, multiply, ONE, textOf } from "../values/index.js";
import { groupKeyOf, NO_GROUP } from "./line-name.js";
import type { Part, Run } from "./run.js";
import type { Terms } from "./terms.js";

/** One group of one run. */
export interface Series {
  readonly run: Run;
  readonly group: Group;
  readonly groupKey: string;
  readonly parts: readonly Part[];
}

/** One charge that an event feeds, and the part that its time is in. */
export interface Target extends Series {
  readonly reading: Reading;
  readonly part: Part;
}

export interface Readings {
  readonly targets: readonly Target[];
  /** Whether any meter matches the event. */
  readonly metered: boolean;
  /** A charge whose meter matches the event, and which has no price for it. */
  readonly unpriced: Target | undefined;
}

/** Gives the tally of a part of a series, and adds it if need be. */
export type TallyOf = (series: Series, part: Part) => Tally;

/** What an event of this cycle feeds. */
export function readEvent(terms: Terms, event: UsageEvent): Readings | Rejection {
  const { metering, plan } = terms.at(event.timeUs);
  const targets: Target[] = [];
  let metered = false;
  let unpriced: Target | undefined;
  for (const meter of metering.metersByEvent.get(event.type) ?? []) {
    const reading = readMeter(meter, event);
    if (reading instanceof Rejection) return reading;
    if (reading === undefined) continue;
    metered = true;
    for (const charge of plan.chargesByMeter.get(meter.name) ?? []) {
      const run = terms.runAt(charge.name, event.timeUs);
      const group = groupOf(run, event);
      const groupKey = group === NO_GROUP ? "" : groupKeyOf(group);
      const parts = run.partsFor(group, groupKey);
      const target: Target = { run, group, groupKey, parts, reading, part: intervalAt(parts, event.timeUs) };
      if (target.part.covers) targets.push(target);
      else if (!charge.spec.unlimited) unpriced ??= target;
    }
  }
  return { targets, metered, unpriced };
}

export function groupOf({ groupBy }: Run, event: UsageEvent): Group {
  if (groupBy.length === 0) return NO_GROUP;
  return Object.fromEntries(groupBy.map((name) => [name, textOf(propertyOf(event, name))]));
}

/** The part whose tally holds the target's windows and names its distinct values. */
export function keeperOf({ reading, parts, part }: Target): Part {
  const { sharing } = reading.meter;
  return sharing === "windows" || sharing === "distinct" ? (parts[0] as Part) : part;
}

export function windowOf({ run }: Target, timeUs: number): number {
  return run.grid?.indexAt(timeUs) ?? 0;
}

/** What an event adds to a quantity, after rounding, its weight and the meter's multiplier. */
export function derivedOf({ spec }: Meter, { value, weight }: Sample): Decimal {
  return scale(spec, weight === ONE ? value : multiply(value, weight));
}

/** Adds one event to the tallies of its series. The result does not depend on the order of the calls. */
export function addSample(target: Target, sample: Sample, tallyOf: TallyOf): void {
  const { run, part } = target;
  const { meter } = target.reading;
  const timeUs = sample.order[0];
  const tally = tallyOf(target, part);
  if (run.grid === undefined) {
    meter.strategy.add(tally, sample);
  } else {
    const keeper = keeperOf(target) === part ? tally : tallyOf(target, keeperOf(target));
    keeper.windows ??= new Windows();
    keeper.windows.add(meter.strategy, run.grid.indexAt(timeUs), sample);
  }
  tally.count += 1;
  if (timeUs > tally.latestEventUs) tally.latestEventUs = timeUs;
  const priced = part.price?.ofEvent?.(derivedOf(meter, sample));
  if (priced !== undefined) tally.priced += priced;

  const slice = meter.sharing === "additive" || meter.sharing === "distinct" ? sliceOf(tally, part, timeUs) : undefined;
  if (slice === undefined) return;
  meter.strategy.add(slice, sample);
  slice.count += 1;
  slice.priced += priced ?? 0n;
}

/** Takes a distinct value out of the slice in which it was counted, since it has turned up in an earlier one. */
export function uncount(series: Series, countedUs: number, tallyOf: TallyOf): void {
  const part = intervalAt(series.parts, countedUs);
  const tally = tallyOf(series, part);
  tally.value -= ONE;
  const slice = sliceOf(tally, part, countedUs);
  if (slice) slice.value -= ONE;
}

/** Undefined for a part's first slice, whose share is what the others leave. */
export function sliceOf(tally: Tally, part: Part, timeUs: number): Subtotal | undefined {
  const { fromUs } = intervalAt(part.slices, timeUs);
  if (fromUs === part.fromUs) return undefined;
  tally.slices ??= new Map();
  if (!tally.slices.has(fromUs)) tally.slices.set(fromUs, { value: 0n, count: 0, priced: 0n });
  return tally.slices.get(fromUs);
}
