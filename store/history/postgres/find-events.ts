import { type EventIdentity, Rejection, type UsageEvent } from "../../../domain/events/index.js";
import { type Arrival, timeOf } from "../../../domain/pipeline/index.js";
import { formatInstant } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import { selectRows } from "../../../infra/db/rows.js";
import type { EventPlace, JudgedEvent, RecordPlace, SourcedPlace } from "../events.js";
import { blockOf, timeFrom, timeIn } from "./block-conditions.js";
import { withIds } from "./event-ids.js";
import { monthStartUs } from "./utc-month.js";

/** With more, to read their customers' events once costs less than to look each id up. */
const MAX_LOOKUPS = 200;

type JudgedRow = Omit<JudgedEvent, "time" | "arrivedAt"> &
  Record<"timeUs" | "arrivedUs", number> & { customer: string };

export async function at(sql: Sql, places: readonly EventPlace[]): Promise<(JudgedEvent | null)[]> {
  if (places.length === 0) return [];
  const times = places.map(({ timeUs }) => timeUs);
  const given = selectRows(places, {
    customer: ["text", ({ customer }) => customer],
    lane: ["int", ({ lane }) => lane],
    at: ["bigint", ({ offset }) => offset],
    time: ["timestamptz", ({ timeUs }) => formatInstant(timeUs)],
  });
  // A recovered event is a block of its own. `offset 0` makes the join a lookup by index for each block, whatever the
  // statistics say. The bounds rule partitions out.
  const rows = await sql.query<JudgedRow>(
    `select e.* from (
       select customer, lane, block, array_agg(at) as offsets, min(time) as earliest, max(time) as latest
       from (${given.sql}) p, unnest(array[at, ${blockOf("p.customer", "p.lane::smallint", "p.at", "p.time", "b.event_time between $5 and $6")}]) block
       group by 1, 2, 3
     ) f, lateral (
       select customer, partition, "offset", id, type, source, event_time as "timeUs", arrived_at as "arrivedUs",
              trim_scale(quantity) as quantity, properties, status, reason
       from judged_events
       where customer = f.customer and partition = f.lane and block_offset = f.block and "offset" = any(f.offsets)
         and ${timeFrom("f.earliest")} and block_time <= f.latest and block_time between $5 and $6 offset 0) e`,
    [...given.params, formatInstant(monthStartUs(Math.min(...times))), formatInstant(Math.max(...times))],
  );
  const found = new Map<string, JudgedEvent>();
  for (const { customer, timeUs, arrivedUs, ...event } of rows) {
    const judged = { ...event, time: formatInstant(timeUs), arrivedAt: formatInstant(arrivedUs) };
    found.set(`${event.partition} ${event.offset} ${timeUs} ${customer}`, judged);
  }
  return places.map(
    ({ lane, offset, timeUs, customer }) => found.get(`${lane} ${offset} ${timeUs} ${customer}`) ?? null,
  );
}

export function withId(sql: Sql, id: string, customer: string | null, limit: number): Promise<SourcedPlace[]> {
  return sql.query<SourcedPlace>(
    `select customer, partition as lane, "offset", event_time as "timeUs", source
     from ${withIds("judged_events", "partition", "$1::text[]", "($2::text is null or customer = $2)")} e
     where status not in ('duplicate', 'rejected') limit ${limit}`,
    [[id], customer],
  );
}

export function withIdentities(
  sql: Sql,
  identities: readonly EventIdentity[],
): Promise<(EventIdentity & { timeUs: number })[]> {
  const wanted = selectRows(identities, {
    customer: ["text", ({ customer }) => customer],
    source: ["text", ({ source }) => source],
    type: ["text", ({ type }) => type],
    id: ["text", ({ id }) => id],
  });
  const events =
    identities.length > MAX_LOOKUPS
      ? "replayable_events"
      : withIds("replayable_events", "lane", "$4::text::text[]", "customer = any($1::text[])");
  // As a filter, the list is hashed and each customer's events are read once, however many identities it has.
  return sql.query(
    `select distinct customer, source, type, id, event_time as "timeUs" from ${events} e
     where customer = any($1::text[]) and ((customer, source, type, id) in (${wanted.sql})) is true and not exists (
       select from verdicts v
       where v.lane = e.lane and v."offset" = e."offset" and v.code in ('duplicate', 'conflict'))`,
    wanted.params,
  );
}

export async function takenIn(sql: Sql, events: readonly UsageEvent[]): Promise<EventIdentity[]> {
  if (events.length === 0) return [];
  const times = events.map(({ timeUs }) => timeUs).sort((a, b) => a - b);
  return sql.query<EventIdentity>(
    `select customer, source, type, id from stored_events
     where customer = any($1::text[]) and id = any($2::text[]) and ${timeIn("$3::timestamptz", "$4::timestamptz")}
       and status in ('rated', 'unrated', 'duplicate')`,
    [
      [...new Set(events.map(({ customer }) => customer))],
      events.map(({ id }) => id),
      formatInstant(times[0] as number),
      formatInstant((times.at(-1) as number) + 1),
    ],
  );
}

export async function senders(
  sql: Sql,
  { source, type, id }: Omit<EventIdentity, "customer">,
  { lane, offset }: RecordPlace,
): Promise<string[]> {
  const rows = await sql.query<{ customer: string }>(
    `select distinct customer from ${withIds("stored_events", "partition", "$5::text[]", "partition = $1")} e
     where "offset" >= $2 and type = $3 and source = $4 and properties is not null limit 2`,
    [lane, offset, type, source, [id]],
  );
  return rows.map(({ customer }) => customer);
}

export async function has(sql: Sql, arrival: Arrival): Promise<boolean> {
  const { event, lane, arrivedUs } = arrival;
  const { customer = null, id = null } = event instanceof Rejection ? event.identity : event;
  const rows = await sql.query(
    `select from raw_events
     where (customer = $1 or (customer is null and $1::text is null)) and lane = $2
       and ${timeFrom("$3::timestamptz")} and block_time <= $3 and event_time = $3
       and arrived_at = $4 and id is not distinct from $5 limit 1`,
    [customer, lane, formatInstant(timeOf(arrival)), formatInstant(arrivedUs), id],
  );
  return rows.length > 0;
}

/** The keys are those of `identityKey`. */
export async function claimIdentities(tx: Sql, book: number, customers: readonly string[]): Promise<void> {
  if (customers.length === 0) return;
  await tx.query(
    `insert into replay_claims (book, customer, key)
     select $1::int, e.customer, encode(substr(sha256(
              convert_to(e.customer, 'UTF8') || '\\x00'::bytea || convert_to(e.source, 'UTF8') || '\\x00'::bytea ||
              convert_to(e.type, 'UTF8') || '\\x00'::bytea || convert_to(e.id, 'UTF8')), 1, 16), 'hex')::uuid
     from replayable_events e join lanes l on l.lane = e.lane and e."offset" < l.next_offset
     where e.customer = any(array(select unnest($2::text[]))) and coalesce((
       select v.status = 'rated' or (v.status = 'unrated' and v.code <> 'outsideDedupWindow') from verdicts v
       where v.lane = e.lane and v."offset" = e."offset" order by v.revision desc limit 1), true)
     on conflict do nothing`,
    [book, customers],
  );
}
