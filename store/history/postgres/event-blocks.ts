import type { Kind } from "../../../domain/pipeline/index.js";
import { CopyWriter } from "../../../infra/db/copy-writer.js";
import type { EventColumns, Refused } from "../event-columns.js";
import {
  MAX_BLOCK_BYTES,
  MAX_BLOCK_ENTRIES,
  writeIds,
  writeSharedOrEach,
  writeSteps,
  writeTimes,
} from "./block-columns.js";
import { MAX_BLOCK_SPAN } from "./block-conditions.js";
import { UtcMonth } from "./utc-month.js";

export const EVENT_BLOCK_COLUMNS = `customer, lane, last_offset, "offset", offset_steps, event_time, event_times,
  arrived_at, arrival_steps, id_uuid, id_text, id_uuids, id_texts, type, types, source, sources, quantity, quantities,
  leases, lease_sets, properties, payload, headers`;
const COLUMN_COUNT = EVENT_BLOCK_COLUMNS.split(",").length;
const MAX_ARRIVAL_STEP_US = 2 ** 30 * 1000;

class Block {
  readonly offsets: number[] = [];
  readonly timesUs: number[] = [];
  readonly arrivedUs: number[] = [];
  readonly ids: (string | undefined)[] = [];
  readonly types: (string | undefined)[] = [];
  readonly sources: (string | undefined)[] = [];
  readonly quantities: (string | undefined)[] = [];
  readonly leases: (string | undefined)[] = [];
  readonly properties: (string | undefined)[] = [];
  bytes = 0;

  constructor(
    readonly customer: string | null,
    readonly refused: Refused | undefined,
  ) {}
}

/**
 * Writes records as rows of `event_blocks`. A block has events that follow each other among one customer's records of a
 * lane, within one UTC month. A record that is no event has a block to itself.
 */
export class EventBlocks {
  readonly #rows: CopyWriter;
  readonly #month = new UtcMonth();
  #block: Block | undefined;

  constructor(
    private readonly lane: number,
    expectedRecords: number,
  ) {
    this.#rows = new CopyWriter(expectedRecords * 120);
  }

  /** A customer at a time, and in order of offset. */
  add(customer: string | null, columns: EventColumns, index: number): void {
    const offset = columns.offsets[index] as number;
    const timeUs = columns.timesUs[index] as number;
    const arrivedUs = columns.arrivedUs[index] as number;
    const properties = columns.properties[index];
    const refused = properties === undefined ? columns.refused.get(offset) : undefined;
    if (refused || !this.#fits(customer, offset, timeUs, arrivedUs)) {
      this.#write();
      this.#block = new Block(customer, refused);
      this.#month.moveTo(timeUs);
    }
    const block = this.#block as Block;
    const { type, source } = columns.kinds[index] as Kind;
    block.offsets.push(offset);
    block.timesUs.push(timeUs);
    block.arrivedUs.push(arrivedUs);
    block.ids.push(columns.ids[index]);
    block.types.push(type);
    block.sources.push(source);
    block.quantities.push(columns.quantities[index]);
    block.leases.push(columns.leases[index]);
    block.properties.push(properties);
    block.bytes += (properties?.length ?? 0) + (columns.leases[index]?.length ?? 0);
  }

  /** Undefined with no records. */
  finish(): Buffer | undefined {
    this.#write();
    return this.#rows.rows === 0 ? undefined : this.#rows.finish();
  }

  #fits(customer: string | null, offset: number, timeUs: number, arrivedUs: number): boolean {
    const block = this.#block;
    if (block?.customer !== customer || block.refused) return false;
    const arrivalStepUs = arrivedUs - (block.arrivedUs[0] as number);
    return (
      block.offsets.length < MAX_BLOCK_ENTRIES &&
      block.bytes < MAX_BLOCK_BYTES &&
      offset - (block.offsets[0] as number) <= MAX_BLOCK_SPAN &&
      this.#month.has(timeUs) &&
      Math.abs(arrivalStepUs) < MAX_ARRIVAL_STEP_US &&
      Number.isInteger(arrivalStepUs / 1000)
    );
  }

  #write(): void {
    const block = this.#block;
    if (block === undefined) return;
    const { offsets, arrivedUs, refused } = block;
    const rows = this.#rows.row(COLUMN_COUNT).text(block.customer).smallint(this.lane);
    rows.bigint(offsets.length === 1 ? null : (offsets.at(-1) as number));
    writeSteps(rows, "smallint", offsets);
    writeTimes(rows, block.timesUs);
    const firstUs = arrivedUs[0] as number;
    rows.instant(firstUs);
    if (arrivedUs.every((us) => us === firstUs)) rows.null();
    else rows.array("int", arrivedUs, (us) => rows.int((us - firstUs) / 1000));
    writeIds(rows, block.ids);
    writeSharedOrEach(rows, "text", block.types);
    writeSharedOrEach(rows, "text", block.sources);
    writeSharedOrEach(rows, "numeric", block.quantities);
    writeSharedOrEach(rows, "text", block.leases);
    // JSON has no line breaks of its own.
    if (refused) rows.null().bytes(refused.payload).text(refused.headers);
    else rows.text(block.properties.join("\n")).null().null();
  }
}
