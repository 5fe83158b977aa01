import type { Period } from "../accounts/index.js";
import {
  CycleEvents,
  type EventPass,
  groupKeyOf,
  type LineName,
  type OpeningPass,
  type Part,
  type Rated,
  type Run,
  reckon,
  type Series,
  type StoredEvent,
  type Target,
  type Terms,
  talliesOf,
  type Usage,
  type Valuation,
  valueGroup,
} from "../billing/index.js";
import type { Group } from "../facts/index.js";
import { type Meter, propertyOf } from "../metering/index.js";
import { type Json, lookup, MeterlineError } from "../values/index.js";
import type { SeriesRow, SeriesRows } from "./series-rows.js";

type Amounts = Pick<Valuation, "quantity" | "cost">;

/** One group of one charge, as far as the walk has come. */
interface Trail {
  readonly series: Series;
  /** What its lines are worth before any usage, and as of the last time that a row was given the rise. */
  readonly atZero: readonly Rated[];
  lines: readonly Rated[];
  /** Where the next rise goes, if the request takes it, and whether its quantity does too. */
  row: SeriesRow | undefined;
  counts: boolean;
}

const ZERO: Amounts = { quantity: 0n, cost: 0n };

/**
 * Adds a cycle to a series. Its events are rated again in order of time, and each costs the rise that it causes. What a
 * line holds beyond that is added too, so the rows come to exactly the lines, whatever is still on its way to being stored.
 */
export async function walkCycle(
  rows: SeriesRows,
  period: Period,
  terms: Terms,
  pass: EventPass,
  opening: OpeningPass,
): Promise<void> {
  const walk = new CycleWalk(rows, period, terms);
  if (walk.runs.size === 0) return;
  rows.turnTo(period.account.customer);
  const meters = [...walk.runs].map(({ meter }) => meter as Meter);
  const types = new Set(meters.map(({ spec }) => spec.event));
  const hasGauge = meters.some(({ sharing }) => sharing === "held");
  let current: StoredEvent | undefined;
  const ownEvents: EventPass = (visit, inOrder) =>
    pass((stored) => {
      current = stored;
      if (types.has(stored.event.type)) visit(stored);
    }, inOrder);

  const { buckets, fromUs, toUs } = rows.request;
  const { startUs, endUs } = period;
  const edges = hasGauge ? buckets.edgesIn({ fromUs: Math.max(fromUs, startUs), toUs: Math.min(toUs, endUs) }) : [];
  const { usage } = await new CycleEvents(terms, ownEvents, hasGauge ? opening : undefined).measure(
    (series, timeUs, soFar) => walk.before(series, timeUs, soFar, current),
    edges.filter((us) => startUs < us && us < endUs),
  );
  walk.finish(usage);
}

class CycleWalk {
  readonly runs: ReadonlySet<Run>;
  /** By the key of its first line. */
  readonly #trails = new Map<string, Trail>();

  constructor(
    private readonly rows: SeriesRows,
    private readonly period: Period,
    private readonly terms: Terms,
  ) {
    const { meter: wanted } = rows.request;
    const all = [...terms.runs.values()].flat();
    this.runs = new Set(all.filter(({ meter }) => meter !== undefined && meter.name === (wanted ?? meter.name)));
    for (const { gauge, groupBy } of wanted === undefined ? [] : this.runs) {
      const other = gauge && rows.dimensions.find((name) => !groupBy.includes(name));
      if (other === undefined) continue;
      const message = `${wanted} is a gauge, which is divided only by its charge's groupBy, and that lacks ${other}`;
      throw new MeterlineError("invalidRequest", message);
    }
  }

  /** Before an event, or a level from this time on, is added to a series. */
  before(series: Series, timeUs: number, usage: Usage, stored: StoredEvent | undefined): void {
    const { run, parts, groupKey, group } = series;
    if (!this.runs.has(run)) return;
    const meter = run.meter as Meter;
    const read = run.gauge || !stored ? readerOf(group) : (name: string) => propertyOf(stored.event, name);
    const row = this.rows.rowFor(meter, this.period.currency, timeUs, read);
    const leads = this.#leads(run, timeUs);
    if (row && leads && stored && !isSummed(meter)) this.#measure(row, series as Target, stored);

    const key = run.keyOf(parts[0] as Part, groupKey);
    const counts = leads && isSummed(meter);
    const trail = this.#trails.get(key);
    if (trail === undefined) {
      const atZero = valueGroup(run, parts, []);
      this.#trails.set(key, { series, atZero, lines: atZero, row, counts });
    } else if (trail.row !== row || trail.counts !== counts) {
      advance(trail, usage);
      Object.assign(trail, { row, counts });
    }
  }

  finish(usage: Usage): void {
    const billed = this.#billedLines();
    for (const trail of this.#trails.values()) {
      advance(trail, usage);
      const { run, parts, group, groupKey } = trail.series;
      for (const [index, part] of parts.entries()) {
        const key = run.keyOf(part, groupKey);
        const [{ quantity, cost }, walked] = [billed.get(key) ?? ZERO, trail.lines[index] as Rated];
        billed.delete(key);
        this.#place(run, group, part.fromUs, trail.atZero[index] as Rated);
        const rest = { quantity: quantity - walked.quantity, cost: cost - walked.cost };
        this.#place(run, group, this.#lastUs(key, part), rest);
      }
    }
    for (const line of billed.values()) {
      const { key, group } = line;
      const groupKey = groupKeyOf(group);
      for (const run of this.runs) {
        const part = run.partsFor(group, groupKey).find((each) => run.keyOf(each, groupKey) === key);
        if (part) this.#place(run, group, this.#lastUs(key, part), line);
      }
    }
  }

  /** By key: as the draft has them, or as the final invoice and its adjustments do. */
  #billedLines(): Map<string, LineName & Amounts> {
    const { closedUs, lines } = this.period;
    const all =
      closedUs === null
        ? reckon(this.terms, lines).lines
        : [...lines.values()].map((line) => ({ name: line, valuation: line.emitted }));
    const own = all.filter(({ name }) => name.kind === "usage");
    return new Map(own.map(({ name, valuation: { quantity, cost } }) => [name.key, { ...name, quantity, cost }]));
  }

  #lastUs(key: string, { fromUs, toUs }: Part): number {
    return Math.min(Math.max(this.period.lines.get(key)?.tally.latestEventUs ?? 0, fromUs), toUs - 1);
  }

  /** What no event caused has only its line's group for properties. */
  #place(run: Run, group: Group, timeUs: number, amounts: Amounts): void {
    const meter = run.meter as Meter;
    const quantity = isSummed(meter) && this.#leads(run, timeUs) ? amounts.quantity : 0n;
    const cost = meter.additive || this.rows.dimensions.length === 0 ? amounts.cost : 0n;
    if (quantity === 0n && cost === 0n) return;
    add(this.rows.rowFor(meter, this.period.currency, timeUs, readerOf(group)), { quantity, cost });
  }

  /** Several charges on a meter count the same units, so only the first gives the quantity. */
  #leads({ name, meter }: Run, timeUs: number): boolean {
    return this.terms.at(timeUs).plan.chargesByMeter.get(meter?.name ?? "")?.[0]?.name === name;
  }

  #measure(row: SeriesRow, { run, reading }: Target, { event, arrivedUs, lane, offset }: StoredEvent): void {
    const { meter, value, weight, unique } = reading;
    const window = run.grid ? run.cycle.startUs + run.grid.indexAt(event.timeUs) : 0;
    this.rows.measure(row, meter, window, { value, weight, order: [event.timeUs, arrivedUs, lane, offset] }, unique);
  }
}

/** Gives the trail's row what its lines have risen by. */
function advance(trail: Trail, usage: Usage): void {
  const { series, row, counts, lines: before } = trail;
  trail.lines = valueGroup(series.run, series.parts, talliesOf(series, usage));
  for (const [index, { quantity, cost }] of trail.lines.entries()) {
    const was = before[index] as Rated;
    add(row, { quantity: counts ? quantity - was.quantity : 0n, cost: cost - was.cost });
  }
}

function add(row: SeriesRow | undefined, { quantity, cost }: Amounts): void {
  if (row === undefined) return;
  row.quantity += quantity;
  if (row.cost !== null) row.cost += cost;
}

/** Whether a bucket's quantity is the rise in the cycle's. */
function isSummed({ sharing }: Meter): boolean {
  return sharing === "additive" || sharing === "held";
}

function readerOf(group: Group): (name: string) => Json | undefined {
  return (name) => lookup(group, name);
}
