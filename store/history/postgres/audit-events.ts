import { decimal, formatInstant } from "../../../domain/values/index.js";
import { Cursor, forEachRow } from "../../../infra/db/cursor.js";
import type {
  AuditScope,
  Context,
  EventCount,
  InPeriod,
  Lost,
  LostBilled,
  RatedEvent,
  Reader,
  Repeat,
} from "../audit.js";
import { type Audited, beforeHorizon, inBlocksOf, inScope } from "./audit-conditions.js";
import { Parameters } from "./parameters.js";

interface RatedRow extends Omit<RatedEvent, "quantity" | "properties"> {
  readonly quantity: string | null;
  readonly properties: RatedEvent["properties"] | null;
}

const FIRST_LOST = `lane, min("offset") as "offset", min(event_time) as "timeUs", count(distinct "offset")`;

export async function ratedEvents(
  { tx, horizon, scope }: Audited,
  name: string,
  customers: readonly string[],
  window: AuditScope,
): Promise<Reader<RatedEvent>> {
  const params = new Parameters();
  const query = `select customer, id, type, source, event_time as "timeUs", quantity, properties from judged_events u
    where status = 'rated' and customer = any(${params.add(customers, "text[]")})
      and ${inBlocksOf(params, "u", { ...window, eventCode: scope.eventCode })}
      and ${beforeHorizon(params, horizon, "u.partition", `u."offset"`)}
    order by customer collate "C", event_time, arrived_at, partition, "offset"`;
  const cursor = await Cursor.open<RatedRow>(tx, name, query, params.values);
  return { read: (visit) => cursor.read((row) => visit(ratedEventOf(row))) };
}

function ratedEventOf({ customer, id, type, source, timeUs, quantity, properties }: RatedRow): RatedEvent {
  const amount = quantity === null ? undefined : decimal(quantity);
  return { customer, id, type, source, timeUs, quantity: amount, properties: properties ?? {} };
}

export async function countEvents({ tx, horizon, scope }: Audited): Promise<EventCount[]> {
  const params = new Parameters();
  const rows = await tx.query<Omit<EventCount, "quantity"> & { quantity: string }>(
    `select u.status, live.lane is null as "ratedLive", count(*), coalesce(sum(u.quantity), 0) as quantity,
            max(u.revision) as revision
     from judged_events u
     left join verdicts live on live.lane = u.partition and live."offset" = u."offset" and live.revision = 0
     where ${inBlocksOf(params, "u", scope)} and ${beforeHorizon(params, horizon, "u.partition", `u."offset"`)}
     group by 1, 2`,
    params.values,
  );
  return rows.map((row) => ({ ...row, quantity: decimal(row.quantity) }));
}

export function eachLostRecord({ tx, horizon, scope }: Audited, visit: (lost: Lost & InPeriod) => void): Promise<void> {
  const params = new Parameters();
  const query = `with judged as (select * from verdicts v where ${inScope(params, "v", scope)})
    select *, ${periodOf("lost.customer", `"timeUs"`)} from (
      select customer, ${FIRST_LOST} from ${absent(horizon, params, "judged", { ...scope, eventCode: undefined })} group by customer, lane
    ) lost order by 1, 2`;
  return forEachRow(tx, "lost_events", query, params.values, visit);
}

export function lostBilled(
  { tx, horizon, scope }: Audited,
  customer: string,
  contexts: readonly Context[],
): Promise<LostBilled[]> {
  const params = new Parameters();
  const ids = params.add(
    contexts.map(({ id }) => id),
    "bigint[]",
  );
  return tx.query<LostBilled>(
    `with billed as (
       select line_id, charge_id, lane, "offset", event_time, raw_event_id from stored_facts
       where context_id = any(${ids} || array(select id from fact_contexts where summed_in = any(${ids})))
         and ${scope.eventCode === undefined ? "true" : `event_code = ${params.add(scope.eventCode, "text")}`})
     select line_id as "lineId", charge_id as charge, ${FIRST_LOST}, (array_agg(raw_event_id order by "offset"))[1] as id
     from ${absent(horizon, params, "billed", { customer })}
     group by 1, 2, 3 order by 1, 3`,
    params.values,
  );
}

/**
 * The rows of a table whose record is not stored. No index finds a record by its offset alone, so those of the scope are
 * read once, and all the others only if some are missing there: what the rater took for no event may be stored under its own time.
 */
function absent(horizon: Audited["horizon"], params: Parameters, table: string, scope: AuditScope): string {
  const stored = (within: AuditScope): string =>
    `select lane, "offset" from raw_events e where ${inBlocksOf(params, "e", within)}`;
  return `${table} where (lane, "offset") in (
    with missing as (
      select lane, "offset" from ${table} where ${beforeHorizon(params, horizon, "lane", `"offset"`)}
      except ${stored(scope)} except select lane, "offset" from recovered_events)
    select * from missing except ${stored({ customer: scope.customer })} and exists (select from missing))`;
}

export function eachRepeat(
  { tx, horizon, scope }: Audited,
  expiring: boolean,
  limit: number,
  visit: (repeat: Repeat & InPeriod) => void,
): Promise<void> {
  const params = new Parameters();
  const query = `select *, ${periodOf("ranked.customer", `"billedUs"`)} from (
       select *, count(*) over () as total, row_number() over (order by "lastUs" desc, customer, id) as place from (
         select customer, source collate "C" as source, type collate "C" as type, id collate "C" as id,
                count(*) as records, count(*) filter (where status = 'rated') as rated, max(event_time) as "lastUs",
                max(event_time) filter (where status = 'rated') as "billedUs"
         from judged_events u
         where status in ('rated', 'unrated') and ${inBlocksOf(params, "u", expiring ? { ...scope, from: undefined } : scope)}
           and ${beforeHorizon(params, horizon, "u.partition", `u."offset"`)}
         group by 1, 2, 3, 4 having count(*) > 1
       ) repeated where "lastUs" >= ${params.add(formatInstant(scope.from ?? 0), "timestamptz")}
     ) ranked where place <= ${limit} ${expiring ? "" : "or rated > 1"} order by place`;
  return forEachRow(tx, "repeats", query, params.values, visit);
}

/** The column `period` of `InPeriod`. */
export function periodOf(customer: string, time: string): string {
  const micros = (column: string): string => `(extract(epoch from ${column}) * 1e6)::bigint`;
  return `(select json_build_object('id', p.id, 'startUs', ${micros("start_at")}, 'endUs', ${micros("end_at")}) from periods p
           where book = 0 and p.customer = ${customer} and start_at <= ${time} and ${time} < end_at and not retired
           limit 1) as period`;
}
