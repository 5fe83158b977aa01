import { setImmediate } from "node:timers/promises";
import { ArrivalColumns } from "../../domain/pipeline/index.js";
import { codeOf } from "../../domain/values/index.js";
import type { UsageDecoder } from "../../infra/codecs/usage-decoder.js";
import type { LogBatch } from "../../infra/log/log.js";
import { arrivalsOf, slicesOf, usageDecoderOf } from "../../store/events/index.js";
import { BatchSize, MAX_BATCH_RECORDS } from "../../store/pipeline/index.js";
import type { BatchOrigin } from "../../store/recovery/index.js";
import type { Runtime } from "../runtime/index.js";
import type { AccountCache } from "./account-cache.js";
import { type Committed, commitBatch, type LaneBatch } from "./commit-batch.js";

const MAX_FACTS = 3 * MAX_BATCH_RECORDS;
/** A transaction takes no more records once it has this many accounts, each of which is several kilobytes. */
const MAX_ACCOUNTS = 10_000;
/** So that other lanes' statements and the publisher do not wait for a whole batch to be decoded. */
const RECORDS_PER_TURN = 1000;

/** What one transaction has rated. */
export interface RatedPart extends Committed, LaneBatch, Pick<LogBatch, "records"> {}

/** Rates what the lanes deliver, in transactions of a bounded number of facts and accounts. */
export class PartRater {
  readonly size = new BatchSize(MAX_BATCH_RECORDS);
  readonly #decoder: UsageDecoder;

  constructor(
    private readonly runtime: Runtime,
    private readonly cache: AccountCache,
  ) {
    this.#decoder = usageDecoderOf(runtime);
  }

  /** Yields each transaction once it has committed. Most batches take one. */
  async *rate(batch: LogBatch, from: BatchOrigin): AsyncGenerator<RatedPart> {
    let [rest, origin] = [batch.records, from];
    do {
      const columns = await this.#decode({ ...batch, records: rest.slice(0, this.size.records) });
      const { length } = columns;
      const nextOffset = rest[length]?.offset ?? batch.nextOffset;
      const part = { columns, nextOffset, mark: batch.mark, origin, maxFacts: length > 1 ? MAX_FACTS : undefined };
      let committed: Committed;
      try {
        committed = await commitBatch(this.runtime, this.cache, part);
      } catch (error) {
        this.size.shrink(length);
        if (codeOf(error) === "tooManyFacts") continue;
        throw error;
      }
      const { facts } = committed;
      this.size.learn(length, facts ? facts.lastSequence - facts.firstSequence + 1 : 0);
      yield { ...part, ...committed, records: rest };
      [rest, origin] = [rest.slice(length), { ...origin, offset: nextOffset }];
    } while (rest.length > 0);
  }

  async #decode(batch: LogBatch): Promise<ArrivalColumns> {
    const columns = new ArrivalColumns(batch.partition);
    for (const slice of slicesOf(batch)) {
      for (const arrival of await arrivalsOf(this.#decoder, slice)) columns.add(arrival);
      if (columns.senders.size >= MAX_ACCOUNTS) break;
      if (columns.length % RECORDS_PER_TURN === 0) await setImmediate();
    }
    return columns;
  }
}
