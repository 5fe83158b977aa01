import { END_OF_TIME_US, type ReplayRequest, type ValidArrival } from "../../../domain/replay/index.js";
import { formatInstant, type Interval } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import type { EventTimes, RefusedRecord, Stretch } from "../events.js";
import { offsetIn, timeIn } from "./block-conditions.js";
import { arrivalOf, type EventRow, type RefusedRow, refusedOf } from "./event-values.js";
import { queryInIndexOrder } from "./index-order.js";

export async function ofLane(
  sql: Sql,
  lane: number,
  fromOffset: number,
  untilOffset: number,
): Promise<(ValidArrival | RefusedRecord)[]> {
  const rows = await sql.query<EventRow & RefusedRow>(
    `select lane, "offset", event_time, arrived_at, customer, id, type, source,
            quantity, properties, leases, payload, headers
     from raw_events where lane = $1 and ${offsetIn("$2::bigint", "$3::bigint")} order by "offset"`,
    [lane, fromOffset, untilOffset],
  );
  return rows.map((row) => (row.properties === null ? refusedOf(row) : arrivalOf(row)));
}

const EVENT_COLUMNS = `customer, lane, "offset", event_time, arrived_at, id, type, source, quantity, properties`;

/** The first of one customer's events on one lane, and of its recovered ones. An index gives the blocks in order. */
function firstEvents(columns: string, condition: string, limit: string): string {
  const recovered = `select *, "offset" as block_offset, "offset" as block_last_offset, event_time as block_time from recovered_events`;
  const firstOf = (rows: string): string => `(select ${columns} from ${rows}
    where ${condition} and properties is not null order by block_offset, "offset" limit ${limit})`;
  return `${firstOf("raw_events")} union all ${firstOf(`(${recovered}) recovered`)}`;
}

/** It costs only those customers' rows. */
export async function ofStretches(tx: Sql, stretches: readonly Stretch[], limit: number): Promise<ValidArrival[]> {
  if (stretches.length === 0) return [];
  const ofStretch = `customer = s.customer and lane = s.lane and ${offsetIn("s.from_offset", "s.until_offset")}
    and ${timeIn("s.from_at", "s.to_at")}`;
  const rows = await queryInIndexOrder<EventRow>(
    tx,
    `select e.* from unnest($1::text[], $2::smallint[], $3::bigint[], $4::bigint[], $5::timestamptz[], $6::timestamptz[])
       with ordinality as s(customer, lane, from_offset, until_offset, from_at, to_at, rank)
     cross join lateral (${firstEvents(EVENT_COLUMNS, ofStretch, "$7")}) e
     order by s.rank, e."offset" limit $7`,
    [
      stretches.map(({ customer }) => customer),
      stretches.map(({ lane }) => lane),
      stretches.map(({ fromOffset }) => fromOffset),
      stretches.map(({ untilOffset }) => untilOffset),
      stretches.map(({ span }) => formatInstant(span[0])),
      stretches.map(({ span }) => formatInstant(span[1])),
      limit,
    ],
  );
  return rows.map(arrivalOf);
}

export async function leastOffsets(tx: Sql, book: number): Promise<Map<number, number>> {
  const ofAccount = `customer = r.customer and lane = l.lane::smallint and ${timeIn("r.from_at", "r.to_at")}`;
  const rows = await queryInIndexOrder<{ lane: number; least: number }>(
    tx,
    `select l.lane, min(e."offset") as least from replay_accounts r cross join lanes l 
     cross join lateral (${firstEvents(`"offset"`, ofAccount, "1")}) e
     where r.book = $1 group by l.lane`,
    [book],
  );
  return new Map(rows.map(({ lane, least }) => [lane, least]));
}

export function times(
  sql: Sql,
  customers: readonly string[],
  request: ReplayRequest,
  unit: "hour" | "day",
): Promise<EventTimes[]> {
  const { fromUs = 0, toUs = END_OF_TIME_US, eventCode = null, offsets } = request;
  return sql.query<EventTimes>(
    `select customer, min(event_time) as "firstUs", max(event_time) as "lastUs" from replayable_events
     where customer = any($1::text[]) and ${timeIn("$2::timestamptz", "$3::timestamptz")} and ($4::text is null or type = $4)
       and ($5::text is null or "offset" >= ($5::text::jsonb ->> lane::text)::bigint)
     group by customer, date_trunc($6, event_time)`,
    [customers, formatInstant(fromUs), formatInstant(toUs), eventCode, offsets ? JSON.stringify(offsets) : null, unit],
  );
}

export async function countByDay(sql: Sql, { fromUs, toUs }: Interval): Promise<Map<number, number>> {
  const rows = await sql.query<{ day: number; count: number }>(
    "select day, sum(records)::bigint as count from daily_events where day >= $1 and day < $2 group by day",
    [formatInstant(fromUs), formatInstant(toUs)],
  );
  return new Map(rows.map(({ day, count }) => [day, count]));
}
