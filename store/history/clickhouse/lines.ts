import { isUuid } from "../../../domain/values/index.js";
import { cell } from "../../../infra/clickhouse/clickhouse.js";

type Text = string | null | undefined;

/** A record as ClickHouse takes it. Properties, leases and headers are JSON. */
export interface EventLine {
  readonly lane: number;
  readonly offset: number;
  readonly recovered: boolean;
  readonly customer: Text;
  readonly timeUs: number;
  readonly arrivedUs: number;
  readonly id: Text;
  readonly type: Text;
  readonly source: Text;
  readonly quantity: Text;
  readonly properties: Text;
  readonly leases: Text;
  readonly payload?: Uint8Array | null;
  readonly headers?: Text;
}

export const EVENT_LINE =
  "lane offset recovered attempt customer time_us arrived_us id_uuid id_text type source quantity properties leases payload headers".split(
    " ",
  );

export function eventLine(event: EventLine, attempt: number): string {
  const { lane, offset, recovered, customer, timeUs, arrivedUs, id, type, source, quantity, properties, leases } =
    event;
  const payload = event.payload && Buffer.from(event.payload).toString("base64");
  return `${lane}\t${offset}\t${recovered}\t${attempt}\t${cell(customer ?? "")}\t${timeUs}\t${arrivedUs}\t${idCells(id)}\t${cell(type)}\t${cell(source)}\t${cell(quantity)}\t${cell(properties)}\t${cell(leases)}\t${cell(payload)}\t${cell(event.headers)}\n`;
}

/** What a fact has of its own. */
export interface FactEntry {
  readonly sequence: number;
  readonly offset: number | null;
  readonly timeUs: number;
  readonly eventId: string | null;
  readonly figures: string;
}

const ENTRY = ["sequence", "offset", "time_us", "id_uuid", "id_text", "figures"];
export const FACT_LINE = ["lane", "epoch", "context", "customer", ...ENTRY];
export const REPLAY_LINE = ["shipment", "line_id", "revision", "customer", "lane", "event_code", "source", ...ENTRY];

export function tabbed(...values: readonly (string | number | null)[]): string {
  return `${values.map(cell).join("\t")}\n`;
}

/** The start of a line: the columns before those of the entry. */
export function lineStart(...values: readonly (string | number | null)[]): string {
  return `${values.map(cell).join("\t")}\t`;
}

export function entryCells({ sequence, offset, timeUs, eventId, figures }: FactEntry): string {
  return `${sequence}\t${cell(offset)}\t${timeUs}\t${idCells(eventId)}\t${figures}\n`;
}

/** An id that reads back alike as a UUID takes less room as one. */
function idCells(id: Text): string {
  return id && isUuid(id) ? `${id}\t\\N` : `\\N\t${cell(id)}`;
}
