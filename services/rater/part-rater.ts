import { setImmediate } from "node:timers/promises";
import { ArrivalColumns } from "../../domain/pipeline/index.js";
import { codeOf } from "../../domain/values/index.js";
import type { UsageDecoder } from "../../infra/codecs/usage-decoder.js";
import type { LogBatch, NextBatch } from "../../infra/log/log.js";
import { arrivalsOf, usageDecoderOf } from "../../store/events/index.js";
import { type Refused, refusedAmong } from "../../store/history/index.js";
import { BatchSize, MAX_BATCH_RECORDS } from "../../store/pipeline/index.js";
import type { BatchOrigin } from "../../store/recovery/index.js";
import type { Runtime } from "../runtime/index.js";
import type { AccountCache } from "./account-cache.js";
import { type Committed, commitBatch, type LaneBatch } from "./commit-batch.js";

/** Few enough that their objects die young, and that other lanes' statements and the publisher do not wait long. */
const DECODED_AT_ONCE = 500;
const MAX_FACTS = 3 * MAX_BATCH_RECORDS;
/** A transaction takes no more records once it has this many accounts, or bytes of records. */
const MAX_ACCOUNTS = 10_000;
const MAX_BYTES = 8 * 1024 * 1024;

interface Gathered extends Omit<LaneBatch, "origin"> {
  readonly refused: ReadonlyMap<number, Refused>;
}

/** What one transaction has rated. */
export interface RatedPart extends Committed, LaneBatch, Gathered {}

/** Rates what the lanes deliver, in transactions of a bounded size. */
export class PartRater {
  readonly #size = new BatchSize(MAX_BATCH_RECORDS);
  readonly #decoder: UsageDecoder;

  constructor(
    private readonly runtime: Runtime,
    private readonly cache: AccountCache,
  ) {
    this.#decoder = usageDecoderOf(runtime);
  }

  /** How many records a batch of the log should have at most. */
  get batchRecords(): number {
    return Math.min(DECODED_AT_ONCE, this.#size.records);
  }

  /** Rates the batch, with those that are at hand after it. Yields each transaction once it has committed. */
  async *rate(batch: LogBatch, from: BatchOrigin, next: NextBatch): AsyncGenerator<RatedPart> {
    const gathered = await this.#gather(batch, next);
    const { offsets } = gathered.columns;
    let [done, most, origin] = [0, offsets.length, from];
    do {
      const nextOffset = offsets[done + most] ?? gathered.nextOffset;
      const columns = gathered.columns.between(origin.offset, nextOffset);
      const { length } = columns;
      const part = { ...gathered, columns, nextOffset, origin, maxFacts: length > 1 ? MAX_FACTS : undefined };
      let committed: Committed;
      try {
        committed = await commitBatch(this.runtime, this.cache, part);
      } catch (error) {
        this.#size.shrink(length);
        most = this.#size.records;
        if (codeOf(error) === "tooManyFacts") continue;
        throw error;
      }
      const { facts } = committed;
      this.#size.learn(length, facts ? facts.lastSequence - facts.firstSequence + 1 : 0);
      yield { ...part, ...committed };
      [done, most, origin] = [done + length, this.#size.records, { ...origin, offset: nextOffset }];
    } while (done < offsets.length);
  }

  async #gather(first: LogBatch, next: NextBatch): Promise<Gathered> {
    const columns = new ArrivalColumns(first.partition);
    const refused = new Map<number, Refused>();
    for (let batch = first, bytes = 0; ; ) {
      for (const arrival of await arrivalsOf(this.#decoder, batch)) columns.add(arrival);
      for (const [offset, record] of refusedAmong(columns, batch.records)) refused.set(offset, record);
      for (const { value } of batch.records) bytes += value?.length ?? 0;
      if (batch.records.length === DECODED_AT_ONCE) await setImmediate();
      const hasRoom =
        columns.length + this.batchRecords <= this.#size.records &&
        columns.senders.size < MAX_ACCOUNTS &&
        bytes < MAX_BYTES;
      const further = hasRoom ? await next() : undefined;
      if (further === undefined) return { columns, refused, nextOffset: batch.nextOffset, mark: batch.mark };
      batch = further;
    }
  }
}
