import type { Group } from "../facts/index.js";
import type { MeterSpec } from "../metering/index.js";
import { textOf } from "../values/index.js";
import { type ChargeTerms, type GroupPrice, priceFor } from "./charge-terms.js";
import { cutAt, holds, type Interval, lengthOf, overlapOf } from "./cycle.js";
import type { IsFirst } from "./distinct.js";
import { type Exact, exact, greatest, least, sum, to18, ZERO } from "./exact.js";
import { percentageOf } from "./price-of.js";
import { type AuditEvent, propertyOf } from "./read-event.js";
import { joinNeighbours, keyOf } from "./sameness.js";
import type { Span } from "./spans.js";
import type { Window, Windows } from "./windows.js";

/** The spans in which a charge has one meter and one grouping. There may be gaps between them. */
export interface Run {
  readonly charge: string;
  readonly counts: ChargeTerms["counts"];
  readonly spans: readonly Span[];
  readonly windows: Windows | undefined;
}

/** The time that a part has in one span. */
export interface Slice extends Interval {
  readonly span: Span;
  /** What a percentage has made of its events. */
  eventCosts: Exact;
  /** Of a gauge: each level times the microseconds for which it holds here. */
  held: Exact;
}

/** A stretch in which one group's terms are the same, and none of its prices has its date. */
export interface Part extends Interval {
  readonly slices: readonly Slice[];
  readonly limits: ChargeTerms["limits"];
  /** Undefined where no price covers the group. */
  readonly priced: GroupPrice | undefined;
  events: number;
}

/** How a meter's quantity is divided among parts. */
export type Kind = "additive" | "distinct" | "windows" | "peak" | "gauge";

/** The events that are aggregated together. */
interface Bucket {
  readonly slice: Slice;
  readonly part: Part;
  readonly window: Window | undefined;
  value: Exact;
  count: number;
}

export function kindOf({ aggregation, window, rollup = "sum" }: Partial<MeterSpec> = {}): Kind {
  if (aggregation === "timeWeighted") return "gauge";
  if (rollup === "max" || rollup === "percentile") return "peak";
  if (rollup === "average") return "windows";
  if (["sum", "count", "sumWithMultiplier", "weightedSum", undefined].includes(aggregation)) return "additive";
  if (window) return "windows";
  return aggregation === "countUnique" ? "distinct" : "peak";
}

function partsOf({ charge, spans }: Run, group: Group): Part[] {
  const pieces = spans.flatMap((span) => {
    const terms = span.charges.get(charge) as ChargeTerms;
    const dates = terms.lists.flatMap(({ sheets }) =>
      sheets.flatMap(({ prices }) => prices.flatMap(({ from }) => from ?? [])),
    );
    return cutAt(span, dates).map((piece) => {
      const priced = priceFor(terms, group, piece.startUs);
      return { ...piece, span, limits: terms.limits, priced, key: keyOf([terms.limits, priced && [priced.price]]) };
    });
  });
  const extent = (some: readonly Interval[]): Interval => {
    return { startUs: (some[0] as Interval).startUs, endUs: (some.at(-1) as Interval).endUs };
  };
  const parts = joinNeighbours(
    pieces,
    (a, b) => a.key === b.key && a.endUs === b.startUs && b.priced?.from !== b.startUs,
  );
  return parts.map((equal) => {
    const bySpan = joinNeighbours(equal, (a, b) => a.span === b.span);
    const slices = bySpan.map((own) => ({ ...extent(own), span: own[0].span, eventCosts: ZERO, held: ZERO }));
    return { ...extent(equal), slices, limits: equal[0].limits, priced: equal[0].priced, events: 0 };
  });
}

/** What one group of a run has used. It takes events in time order, and keeps a figure a window or slice. */
export class Tally {
  readonly parts: readonly Part[];
  readonly kind: Kind;

  readonly #buckets: Bucket[] = [];

  constructor(
    readonly run: Run,
    readonly group: Group,
    private readonly isFirst: IsFirst,
  ) {
    this.parts = partsOf(run, group);
    this.kind = kindOf(run.counts.meter);
  }

  /** Returns whether a price covers the event. */
  add(event: AuditEvent, reading: Exact): boolean {
    const part = this.parts.find((each) => holds(each, event.timeUs));
    if (part?.priced === undefined) return false;
    part.events += 1;
    if (this.kind === "gauge") return true;
    const slice = part.slices.find((each) => holds(each, event.timeUs)) as Slice;
    const { aggregation, unique, multiplier } = this.run.counts.meter as MeterSpec;
    const { price } = part.priced;
    if (price?.model === "percentage") {
      slice.eventCosts = slice.eventCosts.plus(percentageOf(price, to18(reading.times(exact(multiplier ?? 1)))));
    }
    const bucket = this.#bucketAt(slice, part, event.timeUs);
    if (unique !== undefined) {
      const label = textOf(propertyOf(event, unique));
      const among = [
        this.run.charge,
        this.parts[0]?.startUs,
        this.group,
        this.kind === "distinct" || this.#buckets.length,
      ];
      if (label === null || !this.isFirst(JSON.stringify([...among, label]))) return true;
    }
    bucket.count += 1;
    if (bucket.count === 1 || aggregation === "latest") bucket.value = reading;
    else if (aggregation === "max") bucket.value = greatest(bucket.value, reading);
    else if (aggregation === "min") bucket.value = least(bucket.value, reading);
    else bucket.value = bucket.value.plus(reading);
    return true;
  }

  /** Raises a gauge by this much for a time, wherever a price covers the group. */
  raise(amount: Exact, time: Interval): void {
    for (const slice of this.#pricedSlices()) {
      slice.held = slice.held.plus(amount.times(overlapOf(slice, time)));
    }
  }

  /** Whether some part has an event, or holds a level. */
  get isFed(): boolean {
    return this.parts.some(({ events, slices }) => events > 0 || !sum(slices.map(({ held }) => held)).isZero());
  }

  /** For a gauge: the quantity of the run from its start to a time at which a slice begins or ends. */
  heldUpTo(timeUs: number, wholeUs: number): Exact {
    const { unit = "cycle", multiplier } = this.run.counts.meter as MeterSpec;
    const held = sum(this.#pricedSlices().flatMap((slice) => (slice.endUs <= timeUs ? slice.held : [])));
    return to18(
      held.times(exact(multiplier ?? 1)).div({ cycle: wholeUs, day: 8.64e10, hour: 3.6e9, second: 1e6 }[unit]),
    );
  }

  #pricedSlices(): Slice[] {
    return this.parts.flatMap(({ priced, slices }) => (priced ? slices : []));
  }

  /** For any kind but `peak` and `gauge`: the quantity of a part, from its start to the end of one of its slices. */
  quantityUpTo(part: Part, { endUs }: Slice): Exact {
    const [interval, { windows, counts }] = [{ startUs: part.startUs, endUs }, this.run];
    const averaged = counts.meter?.rollup === "average";
    const shares = this.#buckets.map((bucket) => {
      const { slice, window } = bucket;
      if (window === undefined) return holds(interval, slice.startUs) ? bucket.value : ZERO;
      return this.#valueOf(bucket)
        .times(overlapOf(window, interval))
        .div(averaged ? window.fullUs : lengthOf(window));
    });
    return this.#scaled(sum(shares).div(averaged ? (windows as Windows).inWhole : 1));
  }

  /** For the kind `peak`: the measure of the part's own events. */
  measureOf(part: Part): Exact {
    const values = this.#buckets.filter((bucket) => bucket.part === part).map((bucket) => this.#valueOf(bucket));
    const count = this.run.windows?.list.filter((window) => overlapOf(window, part) > 0).length ?? 1;
    while (values.length < count) values.push(ZERO);
    const rank = exact(this.run.counts.meter?.percentile ?? 100)
      .times(count)
      .div(100)
      .ceil()
      .toNumber();
    return this.#scaled(values.sort((a, b) => a.cmp(b))[Math.max(rank, 1) - 1] as Exact);
  }

  #bucketAt(slice: Slice, part: Part, timeUs: number): Bucket {
    const last = this.#buckets.at(-1);
    const together = {
      additive: last?.slice === slice,
      distinct: last?.slice === slice,
      windows: true,
      gauge: false,
      peak: last?.part === part,
    };
    if (last && together[this.kind] && (last.window === undefined || holds(last.window, timeUs))) return last;
    const window = this.kind === "additive" ? undefined : this.run.windows?.list.find((each) => holds(each, timeUs));
    const bucket = { slice, part, window, value: ZERO, count: 0 };
    this.#buckets.push(bucket);
    return bucket;
  }

  #valueOf({ value, count }: Bucket): Exact {
    return to18(this.run.counts.meter?.aggregation === "average" ? value.div(count) : value);
  }

  #scaled(quantity: Exact): Exact {
    return to18(to18(quantity).times(exact(this.run.counts.meter?.multiplier ?? 1)));
  }
}
