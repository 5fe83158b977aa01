import { setImmediate } from "node:timers/promises";
import { ArrivalColumns } from "../../domain/pipeline/index.js";
import type { UsageDecoder } from "../../infra/codecs/usage-decoder.js";
import type { LogBatch, NextBatch } from "../../infra/log/log.js";
import { type Refused, refusedAmong } from "../history/index.js";
import type { BatchSize } from "../pipeline/index.js";
import { arrivalsOf } from "./arrivals.js";

/** Few enough that their objects die young, and that the thread's other work does not wait long. */
const DECODED_AT_ONCE = 500;
/** No further batch is taken once there are this many customers, or bytes of records. */
const MAX_CUSTOMERS = 10_000;
const MAX_BYTES = 8 * 1024 * 1024;

export interface Gathered extends Pick<LogBatch, "nextOffset" | "mark"> {
  readonly columns: ArrivalColumns;
  /** By offset. */
  readonly refused: ReadonlyMap<number, Refused>;
}

/** Decodes a lane's batches into columns, for as long as they are at hand and one transaction can take them. */
export class Gatherer {
  constructor(
    private readonly decoder: UsageDecoder,
    private readonly size: BatchSize,
  ) {}

  /** How many records a batch of the log should have at most. */
  get batchRecords(): number {
    return Math.min(DECODED_AT_ONCE, this.size.records);
  }

  async gather(first: LogBatch, next: NextBatch | undefined): Promise<Gathered> {
    const columns = new ArrivalColumns(first.partition);
    const refused = new Map<number, Refused>();
    for (let batch = first, bytes = 0; ; ) {
      for (const arrival of await arrivalsOf(this.decoder, batch)) columns.add(arrival);
      for (const [offset, record] of refusedAmong(columns, batch.records)) refused.set(offset, record);
      for (const { value } of batch.records) bytes += value?.length ?? 0;
      if (batch.records.length === DECODED_AT_ONCE) await setImmediate();
      const hasRoom =
        columns.length + this.batchRecords <= this.size.records &&
        columns.senders.size < MAX_CUSTOMERS &&
        bytes < MAX_BYTES;
      const further = hasRoom ? await next?.() : undefined;
      if (further === undefined) return { columns, refused, nextOffset: batch.nextOffset, mark: batch.mark };
      batch = further;
    }
  }
}
