import { EVENT_LIMITS } from "../../../domain/events/index.js";
import { decimal, formatDecimal, formatInstant } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import type { EventFilter, RecordPlace, StoredEvent } from "../events.js";
import { eventConditions, withIds } from "./event-conditions.js";
import { slicesFor, type Walk } from "./event-slices.js";
import { Parameters } from "./parameters.js";

type EventRow = Omit<StoredEvent, "time" | "arrivedAt" | "payloadBase64"> & {
  readonly event_time: number;
  readonly arrived_at: number;
  readonly payload: Buffer | null;
};

export function list(sql: Sql, filter: EventFilter, after: RecordPlace, limit: number): Promise<StoredEvent[]> {
  return walked(sql, filter, { past: after, isBack: false }, limit);
}

export async function listBack(
  sql: Sql,
  filter: EventFilter,
  before: RecordPlace,
  limit: number,
): Promise<StoredEvent[]> {
  if ((filter.partition ?? before.lane) !== before.lane) return [];
  return walked(sql, { ...filter, partition: before.lane }, { past: before, isBack: true }, limit);
}

async function walked(sql: Sql, filter: EventFilter, walk: Walk, limit: number): Promise<StoredEvent[]> {
  const rows: EventRow[] = [];
  for await (const slice of slicesFor(sql, filter, walk, limit)) {
    const params = new Parameters(slice.params);
    const view = filter.id === undefined ? "usage_events" : withIds("usage_events", params.add([filter.id], "text[]"));
    const found = await sql.query<EventRow>(
      `select partition, "offset", id, customer, type, source, event_time, arrived_at, quantity, properties, leases,
              substr(payload, 1, ${EVENT_LIMITS.bytes}) as payload, status, reason, message, revision
       from ${view} e where ${[slice.where, ...eventConditions(params, filter)].join(" and ")}
       order by partition, "offset" ${walk.isBack ? "desc" : "asc"} limit ${limit - rows.length}`,
      params.values,
    );
    rows.push(...found);
    if (rows.length >= limit) break;
  }
  return rows.map(eventOf);
}

function eventOf({ event_time, arrived_at, payload, ...row }: EventRow): StoredEvent {
  return {
    ...row,
    time: formatInstant(event_time),
    arrivedAt: formatInstant(arrived_at),
    quantity: row.quantity === null ? null : formatDecimal(decimal(row.quantity)),
    payloadBase64: payload?.toString("base64") ?? null,
  };
}
