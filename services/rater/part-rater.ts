import { codeOf } from "../../domain/values/index.js";
import { loadOf } from "../../infra/codecs/packed-facts.js";
import type { LogBatch, NextBatch } from "../../infra/log/log.js";
import { type Gathered, Gatherer, usageDecoderOf } from "../../store/events/index.js";
import { BatchSize, MAX_BATCH_RECORDS } from "../../store/pipeline/index.js";
import type { BatchOrigin } from "../../store/recovery/index.js";
import type { Runtime } from "../runtime/index.js";
import type { AccountCache } from "./account-cache.js";
import { type Committed, commitBatch, type LaneBatch } from "./commit-batch.js";

const MAX_FACTS = 3 * MAX_BATCH_RECORDS;

/** What one transaction has rated. */
export interface RatedPart extends Committed, LaneBatch, Gathered {}

/** Rates what the lanes deliver, in transactions of a bounded size. */
export class PartRater {
  readonly #size = new BatchSize(MAX_BATCH_RECORDS);
  readonly gatherer: Gatherer;

  constructor(
    private readonly runtime: Runtime,
    private readonly cache: AccountCache,
  ) {
    this.gatherer = new Gatherer(usageDecoderOf(runtime), this.#size);
  }

  /** Rates the batch, with those that are at hand after it. Yields each transaction once it has committed. */
  async *rate(batch: LogBatch, from: BatchOrigin, next: NextBatch): AsyncGenerator<RatedPart> {
    const gathered = await this.gatherer.gather(batch, next);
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
      this.#size.learn(length, facts ? loadOf(facts.lastSequence - facts.firstSequence + 1, facts.shared.length) : 0);
      yield { ...part, ...committed };
      [done, most, origin] = [done + length, this.#size.records, { ...origin, offset: nextOffset }];
    } while (done < offsets.length);
  }
}
