import type { ValidArrival } from "../../../domain/replay/index.js";
import { among, literal } from "../../../infra/clickhouse/clickhouse.js";
import type { RecordPlace, RefusedRecord } from "../events.js";
import * as values from "../postgres/event-values.js";
import type { VerdictRow } from "../verdicts.js";
import { type Paged, pagesOf } from "./pages.js";
import type { Source } from "./progress.js";
import { verdictsOf } from "./read-verdicts.js";
import { ID_HASH } from "./schema.js";

/** What could not be read of a record is null, but for its customer, which is empty. */
export interface EventRow extends RecordPlace {
  readonly stretch: number;
  readonly recovered: boolean;
  readonly customer: string;
  readonly time_us: number;
  readonly arrived_us: number;
  readonly id: string | null;
  readonly type: string | null;
  readonly source: string | null;
  readonly quantity: string | null;
  readonly properties: string | null;
  readonly leases: string | null;
  /** In base64. */
  readonly payload: string | null;
  readonly headers: string | null;
  /** Of the span that it was joined to. */
  readonly rank: number;
}

export interface JudgedRow extends EventRow {
  /** In order of revision. */
  verdicts: readonly VerdictRow[];
}

const COLUMNS =
  "lane, stretch, offset, recovered, customer, time_us, arrived_us, id, type, source, quantity, properties, leases, payload, headers";
/** With more, the index costs more than it saves. */
const MAX_INDEXED_IDS = 200;

export const ORDERS = {
  stored: ["lane", "stretch", "customer", "offset", "recovered"],
  place: ["lane", "stretch", "offset", "recovered"],
  time: ["time_us", "lane", "offset", "recovered"],
} as const;

export const AS_STORED = "not recovered";
export const REPLAYABLE = "properties is not null";

export interface EventQuery extends Partial<Pick<Paged<EventRow>, "order" | "isBack" | "wanted">> {
  /** A `join` of rows that have a `rank`. */
  readonly join?: string;
}

export function eventPages(
  { clickhouse, extent }: Source,
  where: string,
  query: EventQuery = {},
): AsyncGenerator<EventRow[]> {
  return pagesOf<EventRow>(clickhouse, {
    order: ORDERS.stored,
    ...query,
    columns: query.join ? `rank, ${COLUMNS}` : COLUMNS,
    from: `events ${query.join ?? ""}`,
    where: `${where} and ${extent.events}`,
  });
}

export async function* judgedPages(source: Source, where: string, query?: EventQuery): AsyncGenerator<JudgedRow[]> {
  for await (const rows of eventPages(source, where, query)) {
    const verdictsAt = await verdictsOf(source.tx, rows);
    for (const row of rows as JudgedRow[]) row.verdicts = verdictsAt(row);
    yield rows as JudgedRow[];
  }
}

/** A recovered event takes the place of its bytes once a promoted replay has judged it. */
export async function* standingPages(source: Source, where: string, query?: EventQuery): AsyncGenerator<JudgedRow[]> {
  for await (const rows of judgedPages(source, where, query))
    yield rows.filter((row) => (revisionOf(row) > 0 ? row.recovered || row.customer !== "" : !row.recovered));
}

export function revisionOf({ verdicts }: Pick<JudgedRow, "verdicts">): number {
  return verdicts.at(-1)?.revision ?? 0;
}

export function statusOf({ extent }: Source, { lane, offset, verdicts }: JudgedRow): VerdictRow["status"] | "pending" {
  return verdicts.at(-1)?.status ?? (offset < (extent.rated[lane] ?? 0) ? "rated" : "pending");
}

export function withIds(ids: readonly string[]): string {
  const indexed = `${ID_HASH} in (${ids.map((id) => `cityHash64(${literal(id)})`)})`;
  return ids.length === 0 || ids.length > MAX_INDEXED_IDS ? among("id", ids) : `${indexed} and ${among("id", ids)}`;
}

export function arrivalOf(row: EventRow): ValidArrival {
  return values.arrivalOf({ ...row, event_time: row.time_us, arrived_at: row.arrived_us } as values.EventRow);
}

export function refusedOf({ lane, offset, arrived_us, payload, headers }: EventRow): RefusedRecord {
  const bytes = payload === null ? null : Buffer.from(payload, "base64");
  return values.refusedOf({ lane, offset, arrived_at: arrived_us, payload: bytes, headers });
}
