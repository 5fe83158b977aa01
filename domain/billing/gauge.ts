import { type CatalogVersion, termsText } from "../catalog/index.js";
import { Rejection, type UsageEvent } from "../events/index.js";
import { type Meter, type MeterSpec, propertyOf, readMeter } from "../metering/index.js";
import { byKey, type Decimal, derivedId, grouped, textOf } from "../values/index.js";

/** One way of reading levels from events. It is the same whatever plan or version bills them. */
export interface Gauge {
  /** Levels are stored under it, so its formula never changes. */
  readonly key: string;
  readonly meter: Meter;
  /** The properties that tell one resource from another. */
  readonly names: readonly string[];
}

/** What one event set one resource to. It holds until that resource's next. */
export interface Level {
  readonly gauge: string;
  readonly resource: string;
  readonly value: Decimal;
  readonly event: UsageEvent;
}

/** By event type. */
export type Gauges = ReadonlyMap<string, readonly Gauge[]>;

/** Where the meter names no resource, each group of the charge has a level of its own. */
export function gaugeOf(meter: Meter, groupBy: readonly string[]): Gauge {
  return { key: gaugeKey(meter.spec, groupBy), meter, names: namesOf(meter.spec, groupBy) };
}

export function gaugeKey(spec: MeterSpec, groupBy: readonly string[]): string {
  const { event, where = {}, value, default: fallback, round, eventMinimum } = spec;
  const [conditions, names] = [Object.entries(where).sort(byKey), namesOf(spec, groupBy)];
  return derivedId("gauge", termsText({ event, conditions, value, fallback, round, eventMinimum, names }));
}

function namesOf({ resource }: MeterSpec, groupBy: readonly string[]): string[] {
  return resource === undefined ? groupBy.toSorted() : [resource];
}

const gaugesByVersions = new WeakMap<readonly CatalogVersion[], Gauges>();

/** Every gauge that a cycle under these versions can bill. A charge of one version may meet the meter of another. */
export function gaugesIn(versions: readonly CatalogVersion[]): Gauges {
  let known = gaugesByVersions.get(versions);
  if (known === undefined) {
    const meters = versions.flatMap(({ catalog }) => [...catalog.meters.values()]);
    const plans = versions.flatMap(({ catalog }) => [...catalog.plans.values()]);
    const groupingsOf = ({ name }: Meter): (readonly string[])[] =>
      plans.flatMap(({ charges }) =>
        [...charges.values()].flatMap(({ meter, groupBy }) => (meter?.name === name ? [groupBy] : [])),
      );
    const all = meters
      .filter(({ sharing }) => sharing === "held")
      .flatMap((meter) =>
        [...grouped([[], ...groupingsOf(meter)], String).values()].map(([by]) => gaugeOf(meter, by ?? [])),
      );
    known = grouped(new Map(all.map((gauge) => [gauge.key, gauge])).values(), ({ meter }) => meter.spec.event);
    gaugesByVersions.set(versions, known);
  }
  return known;
}

/** Those that the event sets. One that a gauge cannot read leaves its level alone. */
export function levelsOf(gauges: Gauges, event: UsageEvent): Level[] {
  return (gauges.get(event.type) ?? []).flatMap(({ key, meter, names }) => {
    const reading = readMeter(meter, event);
    if (reading === undefined || reading instanceof Rejection) return [];
    const resource = derivedId("resource", JSON.stringify(names.map((name) => textOf(propertyOf(event, name)))));
    return { gauge: key, resource, value: reading.value, event };
  });
}

/** Of one resource: the later, then the higher, then by id and source. So the order of arrival decides nothing. */
export function supersedes({ value, event }: Level, other: Level): boolean {
  if (event.timeUs !== other.event.timeUs) return event.timeUs > other.event.timeUs;
  if (value !== other.value) return value > other.value;
  return event.id === other.event.id ? event.source > other.event.source : event.id > other.event.id;
}

/** Each resource's last level, of those that it has been given in any order. */
export class LastLevels {
  readonly #levels = new Map<string, Level>();

  /** Returns the level that it takes the place of, or itself where it takes none's and is dropped. */
  set(level: Level): Level | undefined {
    const key = level.gauge + level.resource;
    const before = this.#levels.get(key);
    if (before && !supersedes(level, before)) return level;
    this.#levels.set(key, level);
    return before;
  }

  /** Those that are not 0. */
  held(): Level[] {
    return [...this.#levels.values()].filter(({ value }) => value !== 0n);
  }
}
