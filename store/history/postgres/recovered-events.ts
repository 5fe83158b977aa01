import type { ValidArrival } from "../../../domain/replay/index.js";
import { formatDecimal, formatInstant } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import { insertRows } from "../../../infra/db/rows.js";
import type { RecordPlace, RefusedRecord } from "../events.js";
import { type RefusedRow, refusedOf } from "./event-values.js";

export async function unrecovered(sql: Sql, after: RecordPlace, limit: number): Promise<RefusedRecord[]> {
  const rows = await sql.query<RefusedRow>(
    `select v.lane, v."offset", e.arrived_at, e.payload, e.headers from verdicts v
     join event_blocks e on e.customer is null and e.lane = v.lane::smallint and e."offset" = v."offset"
     where v.code = 'unknownSchema' and (v.lane, v."offset") > ($1::int, $2::bigint)
       and not exists (select from recovered_events r where r.lane = v.lane and r."offset" = v."offset")
     order by v.lane, v."offset" limit $3`,
    [after.lane, after.offset, limit],
  );
  return rows.map(refusedOf);
}

export async function recover(tx: Sql, events: readonly ValidArrival[]): Promise<void> {
  await insertRows(
    tx,
    "recovered_events",
    events,
    {
      customer: ["text", ({ event }) => event.customer],
      lane: ["int", ({ lane }) => lane],
      offset: ["bigint", ({ offset }) => offset],
      event_time: ["timestamptz", ({ event }) => formatInstant(event.timeUs)],
      arrived_at: ["timestamptz", ({ arrivedUs }) => formatInstant(arrivedUs)],
      id: ["text", ({ event }) => event.id],
      type: ["text", ({ event }) => event.type],
      source: ["text", ({ event }) => event.source],
      quantity: ["numeric", ({ event }) => (event.quantity === undefined ? null : formatDecimal(event.quantity))],
      properties: ["text", ({ event }) => JSON.stringify(event.properties)],
      leases: ["text", ({ event }) => (event.leases ? JSON.stringify(event.leases) : null)],
    },
    "on conflict do nothing",
  );
}
