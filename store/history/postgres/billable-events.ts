import type { EventPass, StoredEvent } from "../../../domain/billing/index.js";
import { decimal, formatInstant, grouped, type JsonObject } from "../../../domain/values/index.js";
import { forEachRow } from "../../../infra/db/cursor.js";
import type { Sql } from "../../../infra/db/database.js";
import type { CustomerSpan, LaneOffsets, LimitedSpan, Search } from "../events.js";
import { offsetIn, timeIn } from "./block-conditions.js";
import { offsetsWithin } from "./event-offsets.js";
import { monthStartUs } from "./utc-month.js";

/** An event crosses as one JSON array, which the driver reads in a fraction of the time of as many columns. */
type Packed = [
  lane: number,
  offset: number,
  time: number,
  arrived: number,
  id: string,
  type: string,
  source: string,
  quantity: string,
  properties: JsonObject,
];

type Standing = "rated" | "unrated" | "out";

/** Counted from here, a double's seconds give the exact microsecond of any time that Meterline accepts. */
const ORIGIN_US = Date.UTC(2100, 0, 1) * 1000;
const micros = (column: string): string =>
  `(date_part('epoch', ${column} - '${formatInstant(ORIGIN_US)}'::timestamptz) * 1e6::float8)::bigint`;
const PACKED = `concat_ws(',', e.lane, e."offset", ${micros("e.event_time")}, ${micros("e.arrived_at")},
  to_json(e.id), to_json(e.type), to_json(e.source),
  '"' || coalesce(e.quantity::text, '') || '"', e.properties)`;

/** By lane: the offsets between which the events of the span `s` lie. */
const BOUNDS: Readonly<Record<Search, string>> = {
  quick: `select lane, min(first_offset) as first_offset, max(last_offset) as last_offset from (
      ${offsetsWithin("s.from_at", "s.to_at")}
      union all select lane, "offset", "offset" from recovered_events r
      where r.customer = s.customer and r.event_time >= s.from_at and r.event_time < s.to_at) stretches group by lane`,
  exhaustive: "select lane::smallint, 0::bigint as first_offset, next_offset as last_offset from lanes",
};

/** Of a verdict: whether its event is billed, might be, or holds no identity. */
const STANDING = `case when status = 'rated' then 'rated'
  when status = 'unrated' and code not in ('voided', 'outsideDedupWindow') then 'unrated' else 'out' end`;

const SPANS =
  "unnest($1::text[], $2::timestamptz[], $3::timestamptz[]) with ordinality as s(customer, from_at, to_at, rank)";

/** Of the span `s` and the bounds `b`. `$5` and `$6` bound all the spans, and rule partitions out before planning. */
const EVENTS = `select lane, "offset", event_time, arrived_at, id, type, source, quantity, properties from replayable_events e
  where e.customer = s.customer and e.lane = b.lane and ${offsetIn("b.first_offset", "b.last_offset + 1")}
    and e."offset" < (coalesce($4::bigint[], array(select next_offset from lanes order by lane)))[b.lane + 1]
    and ${timeIn("s.from_at", "s.to_at")} and block_time >= $5 and block_time < $6`;

export function eachBillable(
  tx: Sql,
  span: CustomerSpan,
  horizon: LaneOffsets | null,
  inOrder: boolean,
  visit: (event: StoredEvent) => void,
  search: Search = "quick",
): Promise<void> {
  const query = `select ${PACKED} as packed, (
      select ${STANDING} from verdicts v where v.lane = e.lane and v."offset" = e."offset" order by revision desc limit 1
    ) as standing
    from ${SPANS}, lateral (${BOUNDS[search]}) b, lateral (${EVENTS} offset 0) e
    ${inOrder ? `order by e.event_time, e.lane, e."offset"` : ""}`;
  return forEachRow<{ packed: string; standing: Standing | null }>(
    tx,
    "events",
    query,
    paramsOf([span], horizon),
    (row) => {
      if (row.standing !== "out") visit(storedEventOf(span.customer, JSON.parse(`[${row.packed}]`), row.standing));
    },
  );
}

/** One lane's part of a span. The verdicts are in order of revision. */
interface LaneRow {
  readonly rank: number;
  readonly count: number;
  readonly packed: string;
  readonly verdicts: [offset: number, standing: Standing][] | null;
}

/**
 * A span's events stay text until they are gone through, so that few objects are alive at once. Their verdicts are read
 * together, since a lookup for each costs more than the event. That of an unknown schema names no customer.
 */
export async function billable(
  sql: Sql,
  spans: readonly LimitedSpan[],
  horizon: LaneOffsets | null,
): Promise<(EventPass | undefined)[]> {
  const inBounds = `lane = b.lane and "offset" between b.first_offset and b.last_offset`;
  const rows = await sql.query<LaneRow>(
    `select s.rank, found.*, (
       select json_agg(json_build_array("offset", ${STANDING}) order by revision) from (
         select "offset", revision, status, code from verdicts where customer = s.customer and ${inBounds}
         union all select "offset", revision, status, code from verdicts where code = 'unknownSchema' and ${inBounds}) v
       where found.count < ($7::int[])[s.rank]) as verdicts
     from ${SPANS}, lateral (${BOUNDS.quick}) b, lateral (
       select count(*), string_agg(${PACKED}, '],[') as packed from (${EVENTS} limit ($7::int[])[s.rank]) e) found
     where found.count > 0`,
    [...paramsOf(spans, horizon), spans.map(({ limit }) => limit)],
  );
  const byRank = grouped(rows, ({ rank }) => rank);
  return spans.map(({ customer, limit }, index) => {
    const lanes = byRank.get(index + 1) ?? [];
    if (lanes.some(({ count }) => count === limit)) return undefined;
    return async (visit, inOrder) => {
      const events = lanes.flatMap((row) => eventsIn(customer, row));
      if (inOrder) events.sort((a, b) => a.event.timeUs - b.event.timeUs || a.lane - b.lane || a.offset - b.offset);
      for (const event of events) visit(event);
    };
  });
}

function eventsIn(customer: string, { packed, verdicts }: LaneRow): StoredEvent[] {
  const standings = new Map(verdicts);
  const events: StoredEvent[] = [];
  for (const own of JSON.parse(`[[${packed}]]`) as Packed[]) {
    const standing = standings.get(own[1]) ?? null;
    if (standing !== "out") events.push(storedEventOf(customer, own, standing));
  }
  return events;
}

function paramsOf(spans: readonly CustomerSpan[], horizon: LaneOffsets | null): unknown[] {
  return [
    spans.map(({ customer }) => customer),
    spans.map(({ fromUs }) => formatInstant(fromUs)),
    spans.map(({ toUs }) => formatInstant(toUs)),
    horizon,
    formatInstant(monthStartUs(spans.reduce((us, { fromUs }) => Math.min(us, fromUs), spans[0]?.fromUs ?? 0))),
    formatInstant(spans.reduce((us, { toUs }) => Math.max(us, toUs), 0)),
  ];
}

function storedEventOf(customer: string, packed: Packed, standing: Standing | null): StoredEvent {
  const [lane, offset, time, arrived, id, type, source, amount, properties] = packed;
  const quantity = amount === "" ? undefined : decimal(amount);
  const event = { id, customer, type, source, timeUs: ORIGIN_US + time, quantity, properties, leases: undefined };
  return { event, arrivedUs: ORIGIN_US + arrived, lane, offset, rated: standing !== "unrated" };
}
