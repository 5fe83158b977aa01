import { formatInstant } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import { ERASED_MESSAGE, type RecordPlace } from "../events.js";

const ERASING = "select set_config('meterline.erasing', 'on', true)";

export async function eraseEvents(tx: Sql, customer: string, beforeUs: number): Promise<void> {
  const params = [customer, formatInstant(beforeUs)];
  await tx.query(ERASING);
  await tx.query(
    String.raw`update event_blocks b set properties = (
       select string_agg(case when coalesce(e.time, b.event_time) < $2 then '{}' else e.own end, E'\n' order by e.place)
       from unnest(string_to_array(b.properties, E'\n'), b.event_times) with ordinality as e(own, time, place))
     where customer = $1 and event_time < $2 and properties ~ E'[^{}\n]'`,
    params,
  );
  await tx.query("update recovered_events set properties = '{}' where customer = $1 and event_time < $2", params);
  // A record with an unknown schema may be anyone's unbilled usage, so it goes only once it has been read as theirs.
  await tx.query(
    `with refused as (
       update event_blocks b set payload = null, headers = null
       where (customer = $1 or customer is null) and properties is null and (payload is not null or headers is not null)
         and (customer = $1
           or (lane, "offset") in (select lane, "offset" from recovered_events where customer = $1 and event_time < $2)
           or position(convert_to($3, 'UTF8') in payload) > 0 and not exists (
             select from verdicts v where v.lane = b.lane and v."offset" = b."offset" and code = 'unknownSchema'))
       returning lane, "offset")
     update verdicts v set message = $4 from refused r where v.lane = r.lane and v."offset" = r."offset"`,
    [...params, JSON.stringify(customer), ERASED_MESSAGE],
  );
  await eraseMessages(tx, customer);
}

/** Of the verdicts that name the customer and may quote an event. */
async function eraseMessages(tx: Sql, customer: string): Promise<void> {
  for (const table of ["verdicts", "replay_verdicts"]) {
    await tx.query(
      `update ${table} set message = $2
       where customer = $1 and message <> $2 and (code = 'setAside' or status = 'rejected' and code <> 'conflict')`,
      [customer, ERASED_MESSAGE],
    );
  }
}

export async function eraseMessagesAt(sql: Sql, places: readonly RecordPlace[]): Promise<void> {
  await sql.query(
    `update verdicts v set message = $3 from unnest($1::int[], $2::bigint[]) as g(lane, "offset")
     where v.lane = g.lane and v."offset" = g."offset" and message <> $3`,
    [places.map(({ lane }) => lane), places.map(({ offset }) => offset), ERASED_MESSAGE],
  );
}

export function recoveredPlaces(sql: Sql, customer: string, beforeUs: number): Promise<RecordPlace[]> {
  return sql.query(`select lane, "offset" from recovered_events where customer = $1 and event_time < $2`, [
    customer,
    formatInstant(beforeUs),
  ]);
}

/** Any other line's group says what the close added it for. A context's key stays, since facts are filed under it. */
export async function eraseGroups(tx: Sql, customer: string): Promise<void> {
  const named = `customer = $1 and "group" <> '{}'
    and period_id in (select id from periods where book = 0 and customer = $1 and erased)`;
  await tx.query(ERASING);
  await tx.query(`update fact_contexts set "group" = '{}' where ${named} and line_kind = 'usage'`, [customer]);
  await tx.query(`update replay_lines set "group" = '{}' where ${named}`, [customer]);
}
