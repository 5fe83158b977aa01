import { END_OF_TIME_US } from "../../../domain/replay/index.js";
import { grouped, type Interval } from "../../../domain/values/index.js";
import { among, anyOf, givenRows, literal } from "../../../infra/clickhouse/clickhouse.js";
import type { Sql } from "../../../infra/db/database.js";
import type { AuditScope } from "../audit.js";
import type { CustomerSpan, LaneOffsets, RecordPlace } from "../events.js";
import { STRETCH } from "./schema.js";

interface LaneExtent {
  readonly rated: number;
  readonly events: number;
  readonly facts: number;
  readonly issued: number;
  readonly gaps: readonly (readonly [from: number, to: number])[];
  readonly epochs: readonly (readonly [epoch: number, afterSequence: number])[];
}

/**
 * Conditions that keep the rows which Postgres has committed. ClickHouse may also have those of a transaction that is
 * under way or has failed, and those of a time that a restore has undone.
 */
export interface Extent {
  /** By lane: where the rater is. */
  readonly rated: LaneOffsets;
  readonly events: string;
  readonly facts: string;
  /** For what is written with a fact, before the fact sink has it. */
  readonly issued: string;
  /** For what is past the sinks' cursors too. */
  readonly current: string;
}

export async function readExtent(tx: Sql): Promise<Extent> {
  const position = (name: string): string =>
    `coalesce((select position from cursors where name = '${name}' and lane = l.lane), 0)`;
  const pairs = (columns: string, rows: string): string =>
    `(select coalesce(json_agg(json_build_array(${columns})), '[]') from ${rows} lane = l.lane)`;
  const lanes = await tx.query<LaneExtent>(
    `select next_offset as rated, ${position("eventSink")} as events, ${position("stored")} as facts, last_sequence as issued,
            ${pairs("from_offset, to_offset", "lane_gaps where to_offset is not null and")} as gaps,
            ${pairs("epoch, after_sequence", "epochs where")} as epochs
     from lanes l order by lane`,
  );
  const gaps = lanes.flatMap(({ gaps }, lane) =>
    gaps.map(([from, to]) => `lane = ${lane} and offset >= ${from} and offset < ${to}`),
  );
  const undone = lanes.flatMap(({ epochs }, lane) =>
    epochs.map(([epoch, after]) => `lane = ${lane} and epoch < ${epoch} and sequence > ${after}`),
  );
  const known = [1, ...lanes.flatMap(({ epochs }) => epochs.map(([epoch]) => epoch))];
  const current = `${among("epoch", known)} and not ${anyOf(undone)}`;
  const upTo = (name: "facts" | "issued"): string =>
    `sequence <= ${ofLane(lanes.map((lane) => lane[name]))} and ${current}`;
  return {
    rated: lanes.map(({ rated }) => rated),
    events: `${before(lanes.map(({ events }) => events))} and not ${anyOf(gaps)}`,
    facts: upTo("facts"),
    issued: upTo("issued"),
    current,
  };
}

/** The row's own among values by lane, or 0. */
export function ofLane(values: readonly number[]): string {
  return `cast(${literal(values)}, 'Array(Int64)')[lane + 1]`;
}

export function before(horizon: LaneOffsets): string {
  return `offset < ${ofLane(horizon)}`;
}

export function stretchOf(position: number): number {
  return Math.floor(Math.max(position, 0) / STRETCH);
}

/** A lane's rows with an offset or sequence in `[from, until)`. */
export function inRange(lane: number, column: "offset" | "sequence", from: number, until: number): string {
  return `lane = ${lane} and stretch between ${stretchOf(from)} and ${stretchOf(until - 1)} and ${column} >= ${from} and ${column} < ${until}`;
}

export function atPlaces(places: readonly RecordPlace[]): string {
  return anyOf(
    [...grouped(places, ({ lane }) => lane)].map(([lane, own]) => {
      const offsets = own.map(({ offset }) => offset);
      return `lane = ${lane} and ${among("stretch", offsets.map(stretchOf))} and ${among("offset", offsets)}`;
    }),
  );
}

/** The row's time is in `[fromUs, toUs)`. */
export function inTime(fromUs: number | undefined, toUs: number | undefined): string {
  return `time_us >= ${fromUs ?? 0}${toUs === undefined ? "" : ` and time_us < ${toUs}`}`;
}

export function keyOf({ lane, offset }: RecordPlace): string {
  return `${lane} ${offset}`;
}

/** To join by customer, with `inSpans` as the condition. */
export function givenSpans(spans: readonly CustomerSpan[]): string {
  return givenRows(spans, {
    customer: ["String", ({ customer }) => customer],
    from_us: ["Int64", ({ fromUs }) => fromUs],
    to_us: ["Int64", ({ toUs }) => toUs],
  });
}

/** What all the spans have in common is stated too, since only that reaches an index. */
export function inSpans(spans: readonly CustomerSpan[]): string {
  return `${among(
    "customer",
    spans.map(({ customer }) => customer),
  )} and ${around(spans)} and time_us >= from_us and time_us < to_us`;
}

/** The row's time is between the earliest and the latest of these. */
export function around(spans: readonly Interval[]): string {
  return inTime(
    spans.reduce((us, { fromUs }) => Math.min(us, fromUs), END_OF_TIME_US),
    spans.reduce((us, { toUs }) => Math.max(us, toUs), 0),
  );
}

export function inScope({ from, to, customer, eventCode }: AuditScope): string {
  const conditions = [inTime(from, to)];
  if (customer !== undefined) conditions.push(`customer = ${literal(customer)}`);
  if (eventCode !== undefined) conditions.push(`type = ${literal(eventCode)}`);
  return conditions.join(" and ");
}
