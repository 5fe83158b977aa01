import { Temporal } from "temporal-polyfill";
import type { PlanSpec } from "../catalog/index.js";
import { grouped } from "../values/index.js";
import { type Agreement, type Pin, planNameIn, type SubscriptionRow, timelineOf } from "./agreement.js";
import { type Exact, sum, to18 } from "./exact.js";

export interface Interval {
  readonly startUs: number;
  readonly endUs: number;
}

/** The time under one subscription, or with none under the default plan. */
export interface Stretch extends Interval {
  readonly row: SubscriptionRow | undefined;
  readonly zone: string;
  readonly inTrial: boolean;
}

export interface Cycle extends Interval {
  readonly currency: string;
  /** The one that it starts in. */
  readonly zone: string;
  /** The root of its account tree, where that is another customer. */
  readonly payer: string | null;
  readonly stretches: readonly Stretch[];
  /** Those of each add-on. */
  readonly addOns: readonly (readonly Stretch[])[];
  /** The length of the whole cycle, of which this may be a part. */
  readonly wholeUs: number;
  /** The whole cycle by the clocks of the zone that it starts in, with no boundary moved. */
  readonly unmoved: Interval;
}

interface Cadence {
  readonly period: PlanSpec["period"];
  readonly currency: string;
}

/** Stretches whose cycles count from one anchor. */
interface Series extends Cadence {
  readonly anchorUs: number;
  readonly anchorZone: string;
  readonly stretches: Stretch[];
  /** Those whose zones place the boundaries. */
  readonly clocks: readonly Stretch[];
}

const HOUR_US = 3_600_000_000;
/** A Monday that starts a year, so that one anchor serves every calendar period. */
const CALENDAR_ANCHOR_US = Date.UTC(1996, 0, 1) * 1000;
const STEPS = {
  hour: { unit: "hours", count: 1, roughHours: 1 },
  day: { unit: "days", count: 1, roughHours: 24 },
  week: { unit: "days", count: 7, roughHours: 168 },
  month: { unit: "months", count: 1, roughHours: 730.5 },
  quarter: { unit: "months", count: 3, roughHours: 2191.5 },
  year: { unit: "months", count: 12, roughHours: 8766 },
} as const;

export const lengthOf = ({ startUs, endUs }: Interval): number => endUs - startUs;
export const holds = ({ startUs, endUs }: Interval, timeUs: number): boolean => startUs <= timeUs && timeUs < endUs;
export const overlapOf = (a: Interval, b: Interval): number =>
  Math.max(Math.min(a.endUs, b.endUs) - Math.max(a.startUs, b.startUs), 0);

export function cutAt({ startUs, endUs }: Interval, timesUs: readonly number[]): Interval[] {
  const starts = [startUs, ...new Set(timesUs.filter((us) => startUs < us && us < endUs))].sort((a, b) => a - b);
  return starts.map((us, index) => ({ startUs: us, endUs: starts[index + 1] ?? endUs }));
}

/** Σ amount × length ÷ `overUs`, dividing last. */
export function byTime(amounts: readonly (readonly [Exact, Interval])[], overUs: number): Exact {
  return to18(sum(amounts.map(([amount, interval]) => amount.times(lengthOf(interval)))).div(overUs));
}

/** `steps` periods after the anchor's date and time in `anchorZone`, read on the clocks of `zone`. */
export function after(
  anchorUs: number,
  anchorZone: string,
  period: Series["period"],
  steps: number,
  zone = anchorZone,
): number {
  if (period === "hour" || (steps === 0 && zone === anchorZone)) return anchorUs + steps * HOUR_US;
  const local = new Temporal.ZonedDateTime(BigInt(anchorUs) * 1000n, anchorZone).toPlainDateTime();
  const { unit, count } = STEPS[period];
  return Number(local.add({ [unit]: steps * count }).toZonedDateTime(zone).epochNanoseconds / 1000n);
}

/** Of rows that take over from each other: a later one ends the earlier. */
function inTurn<Row extends Pick<SubscriptionRow, "startUs" | "endUs">>(
  rows: readonly Row[],
): (Interval & { row: Row })[] {
  const ordered = rows.filter((row) => (row.endUs ?? Infinity) > row.startUs).sort((a, b) => a.startUs - b.startUs);
  return ordered.flatMap((row, index) => {
    const endUs = Math.min(row.endUs ?? Infinity, ordered[index + 1]?.startUs ?? Infinity);
    return endUs === row.startUs ? [] : { row, startUs: row.startUs, endUs };
  });
}

/** The default plan fills the gaps, and a trial has a stretch of its own. */
function stretchesOf(rows: readonly SubscriptionRow[]): Stretch[] {
  const stretches: Stretch[] = [];
  function fillUpTo(endUs: number): void {
    const startUs = stretches.at(-1)?.endUs ?? -Infinity;
    if (startUs < endUs) stretches.push({ row: undefined, zone: "UTC", inTrial: false, startUs, endUs });
  }
  for (const { row, ...time } of inTurn(rows)) {
    fillUpTo(time.startUs);
    const [zone, { trialEnd = -Infinity }] = [row.timezone ?? stretches.at(-1)?.zone ?? "UTC", row];
    for (const piece of cutAt(time, [trialEnd]))
      stretches.push({ row, zone, inTrial: piece.startUs < trialEnd, ...piece });
  }
  fillUpTo(Infinity);
  return stretches;
}

export function clipped<Each extends Interval>(all: readonly Each[], { startUs, endUs }: Interval): Each[] {
  return all
    .map((each) => ({ ...each, startUs: Math.max(each.startUs, startUs), endUs: Math.min(each.endUs, endUs) }))
    .filter((each) => each.startUs < each.endUs);
}

/** A plan's period and currency are the same in every version. */
function cadenceOf(agreement: Agreement, row: SubscriptionRow | undefined, pin: Pin | undefined): Cadence | undefined {
  const version = [
    ...timelineOf(agreement).reverse(),
    ...agreement.versions.filter((entry) => entry.version === pin?.version),
  ].find((entry) => planNameIn(entry, row) !== undefined);
  const plan = version?.spec.plans[planNameIn(version, row) as string];
  return plan && { period: plan.period, currency: (plan.currency ?? version?.spec.currency) as string };
}

function seriesOf(agreement: Agreement, pin: Pin | undefined): Series[] {
  const all: Series[] = [];
  for (const stretch of stretchesOf(agreement.subscriptions.filter(({ addOn }) => !addOn))) {
    const { row, startUs } = stretch;
    const cadence = cadenceOf(agreement, row, pin);
    if (cadence === undefined) continue;
    const last = all.at(-1);
    const before = last?.stretches.at(-1);
    const followed = row && before?.row && before.endUs === startUs ? last : undefined;
    const carriesOn = before?.inTrial && !stretch.inTrial ? undefined : followed;
    if (carriesOn?.period === cadence.period && carriesOn.currency === cadence.currency && !row?.ownPeriod) {
      carriesOn.stretches.push(stretch);
      continue;
    }
    const anchorUs = row === undefined ? CALENDAR_ANCHOR_US : row.ownPeriod && carriesOn ? carriesOn.anchorUs : startUs;
    // An amendment from the very start is a change of zone like any other, so the anchor keeps its local time.
    const root = agreement.subscriptions.find(({ id, startUs: us }) => id && id === row?.amends && us === startUs);
    const anchorZone = root ? (root.timezone ?? (followed && before?.zone) ?? "UTC") : stretch.zone;
    const stretches = [stretch];
    all.push({ anchorUs, anchorZone, ...cadence, stretches, clocks: stretches });
  }
  return all;
}

/** The piece that holds the time, when all time is cut at these intervals' bounds. */
function pieceAt(intervals: readonly Interval[], timeUs: number): Interval {
  const bounds = intervals.flatMap(({ startUs, endUs }) => [startUs, endUs]);
  return cutAt({ startUs: -Infinity, endUs: Infinity }, bounds).find((piece) => holds(piece, timeUs)) as Interval;
}

/** A member's cycles have its own length, and its payer's anchor and clocks, or the calendar's while that has no subscription. */
function inTree(agreement: Agreement, own: Series, timeUs: number): Series & Pick<Cycle, "payer"> {
  const memberships = inTurn(agreement.memberships ?? []);
  const stretches = clipped(own.stretches, pieceAt(memberships, timeUs));
  const membership = memberships.find((each) => holds(each, timeUs))?.row;
  if (membership === undefined) return { ...own, stretches, payer: null };
  const subscribed = seriesOf({ ...agreement, subscriptions: membership.subscriptions }, undefined)
    .filter((series) => series.stretches[0]?.row)
    .map((series) => ({ ...series, ...extentOf(series.stretches) }));
  const {
    anchorUs = CALENDAR_ANCHOR_US,
    anchorZone = "UTC",
    clocks = [],
  } = subscribed.find((each) => holds(each, timeUs)) ?? {};
  const { payer } = membership;
  return { ...own, anchorUs, anchorZone, clocks, stretches: clipped(stretches, pieceAt(subscribed, timeUs)), payer };
}

function extentOf(inOrder: readonly Interval[]): Interval {
  return { startUs: (inOrder[0] as Interval).startUs, endUs: (inOrder.at(-1) as Interval).endUs };
}

/** A change of zone moves each boundary that is still ahead, but not to before the change. */
function boundary({ anchorUs, anchorZone, period, clocks }: Series, index: number): number {
  let [us, zoneSoFar] = [after(anchorUs, anchorZone, period, index), anchorZone];
  for (const { startUs, zone } of clocks) {
    if (zone !== zoneSoFar && startUs < us) us = Math.max(after(anchorUs, anchorZone, period, index, zone), startUs);
    zoneSoFar = zone;
  }
  return us;
}

/** Each add-on's time under its subscriptions, where their plans have this period and currency. */
function addOnsOf(agreement: Agreement, { period, currency }: Cadence, pin: Pin | undefined): Stretch[][] {
  const rows = agreement.subscriptions.filter(({ addOn }) => addOn);
  return [...grouped(rows, (row) => row.amends ?? row.id ?? row).values()].map((own) =>
    stretchesOf(own).filter(({ row }) => {
      const cadence = row && cadenceOf(agreement, row, pin);
      return cadence?.period === period && cadence.currency === currency;
    }),
  );
}

/** Undefined where no plan covers the time. A pin may name a version that was only tried, and alone has the plan. */
export function cycleAt(agreement: Agreement, timeUs: number, pin?: Pin): Cycle | undefined {
  const own = seriesOf(agreement, pin).find(({ stretches }) => stretches.some((stretch) => holds(stretch, timeUs)));
  if (own === undefined) return undefined;
  const series = inTree(agreement, own, timeUs);
  const edge = (index: number): number => boundary(series, index);
  let index = Math.floor((timeUs - series.anchorUs) / (STEPS[series.period].roughHours * HOUR_US));
  let whole = { startUs: edge(index), endUs: edge(index + 1) };
  while (!holds(whole, timeUs)) {
    index += timeUs < whole.startUs ? -1 : 1;
    whole = { startUs: edge(index), endUs: edge(index + 1) };
  }
  const { anchorUs, anchorZone, period, currency, clocks, payer } = series;
  const stretches = clipped(series.stretches, whole);
  const time = extentOf(stretches);
  const zone = clocks.findLast(({ startUs }) => startUs <= time.startUs)?.zone ?? anchorZone;
  const nominal = (steps: number): number => after(anchorUs, anchorZone, period, steps, zone);
  const unmoved = { startUs: nominal(index), endUs: nominal(index + 1) };
  const addOns = stretches[0]?.row ? addOnsOf(agreement, series, pin).map((each) => clipped(each, time)) : [];
  return { ...time, currency, zone, payer, stretches, addOns, wholeUs: lengthOf(whole), unmoved };
}
