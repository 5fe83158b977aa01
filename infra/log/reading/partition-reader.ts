import type { Logger } from "pino";
import { codeOf, MeterlineError, messageOf } from "../../../domain/values/index.js";
import { backoffMs, sleep } from "../../retry.js";
import {
  batchLimit,
  type ConsumeOptions,
  type LogBatch,
  type Mark,
  type PartitionStop,
  type Shortcut,
  type StoredPosition,
} from "../log.js";
import type { PartitionFeed, PartitionSource } from "./partition-source.js";
import type { Slots } from "./slots.js";
import { wasCut } from "./was-cut.js";

const STOPPED_RECHECK_MS = 2000;

export interface ReaderContext {
  readonly options: ConsumeOptions;
  readonly source: PartitionSource;
  readonly slots: Slots;
  readonly logger: Logger;
}

/** Reads one owned partition until `stop`. Every failure leads back to the reader's stored position. */
export class PartitionReader {
  /** Everything before this offset has been handled. Undefined until a position is accepted. */
  offset: number | undefined;
  readonly #stopping = new AbortController();
  readonly #done: Promise<void>;
  #feed: PartitionFeed | undefined;
  #reported: PartitionStop["code"] | undefined;
  #failures = 0;

  constructor(
    private readonly partition: number,
    private readonly context: ReaderContext,
  ) {
    this.#done = this.#run();
  }

  /** Waits for the batch in hand. */
  stop(): Promise<void> {
    this.#stopping.abort();
    this.#feed?.close();
    return this.#done;
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      try {
        const position = await this.#readablePosition();
        if (position === undefined) await sleep(STOPPED_RECHECK_MS, signal);
        else if (!signal.aborted) await this.#readFrom(position);
      } catch (err) {
        if (signal.aborted && this.#feed === undefined) return;
        this.context.logger.error(
          { err, partition: this.partition },
          "Reading failed; retrying from the stored position",
        );
        await this.#reportFault(err);
        await sleep(backoffMs(this.#failures++), signal);
      }
    }
  }

  async #readablePosition(): Promise<StoredPosition | undefined> {
    const { options, source } = this.context;
    const topic = await source.describe();
    if (this.#stopping.signal.aborted) return undefined;
    const position = await options.position(this.partition, topic);
    const stop = await this.#stopFor(position);
    if (stop === undefined) return position;
    await this.#report(stop);
    return undefined;
  }

  /** The topic is described last: another reader may store an offset or a mark past any end seen before. */
  async #stopFor({ offset, topicId }: StoredPosition, lastFetched?: Mark): Promise<PartitionStop | undefined> {
    const { options, source } = this.context;
    const marks = (await options.marks?.(this.partition)) ?? [];
    const topic = await source.describe();
    const range = topic.partitions.find(({ partition }) => partition === this.partition);
    if (topicId !== topic.id || range === undefined) {
      const message = `${this.#name} was read under topic id ${topicId}, but the topic was created again as ${topic.id}`;
      return { code: "topicRecreated", message };
    }
    for (const mark of lastFetched ? [...marks, lastFetched] : marks) {
      if (await wasCut(mark, range, (at) => source.markAt(this.partition, at)))
        return { code: "topicTruncated", message: `${this.#name} has lost records that it held` };
    }
    // Once it has fetched, a feed is past the position, and the broker refuses an offset that it does not hold.
    if (lastFetched || (offset >= range.start && offset <= range.end)) return undefined;
    const message = `${this.#name} runs from offset ${range.start} to ${range.end}, but the stored offset is ${offset}`;
    return { code: "offsetOutOfRange", message };
  }

  get #name(): string {
    return `Partition ${this.partition} of ${this.context.options.topic}`;
  }

  async #report(stop: PartitionStop): Promise<void> {
    if (stop.code === this.#reported) return;
    this.context.logger.error({ partition: this.partition, code: stop.code }, stop.message);
    await this.context.options.stopped(this.partition, stop);
    this.#reported = stop.code;
  }

  async #reportFault(error: unknown): Promise<void> {
    const code = codeOf(error);
    if (!isReadFault(code)) return;
    await this.#report({ code, message: `${this.#name} cannot be read: ${messageOf(error)}` }).catch((err: unknown) =>
      this.context.logger.warn({ err }, "The stop could not be recorded"),
    );
  }

  async #reportStarted(): Promise<void> {
    this.#reported = undefined;
    await this.context.options.started?.(this.partition);
  }

  async #readFrom(position: StoredPosition): Promise<void> {
    // Only a fetch or a batch that succeeds shows that one of these is over.
    if (!isReadFault(this.#reported)) await this.#reportStarted();
    const { options, slots, source } = this.context;
    const feed = source.open(this.partition, position, async (lastFetched) => {
      const stop = await this.#stopFor(position, lastFetched);
      if (stop) throw new MeterlineError(stop.code, stop.message);
      if (this.#reported === "accessDenied") await this.#reportStarted();
    });
    this.#feed = feed;
    this.offset = position.offset;
    try {
      for (let isSkipping = false; !this.#stopping.signal.aborted; ) {
        if (!isSkipping) await feed.ready();
        const shortcut = await options.shortcut?.(this.partition, this.offset, this.#stopping.signal);
        const hasEnded = isSkipping && shortcut === undefined;
        isSkipping = shortcut !== undefined;
        if (hasEnded) continue;
        const records = await slots.run(() => this.#handleNext(feed, shortcut));
        const restMs = options.restMs?.(records) ?? 0;
        if (restMs > 0) await sleep(restMs, this.#stopping.signal);
      }
    } finally {
      feed.close();
    }
  }

  /** The batch is taken only once a slot is free, so it holds all that arrived during the wait. Returns its size. */
  async #handleNext(feed: PartitionFeed, shortcut: Shortcut | undefined): Promise<number> {
    if (this.#stopping.signal.aborted) return 0;
    if (shortcut) {
      const records = shortcut.nextOffset - (this.offset as number);
      await shortcut.handle();
      feed.skipTo(shortcut.nextOffset);
      await this.#advanceTo(shortcut.nextOffset);
      return records;
    }
    const { options } = this.context;
    let [reached, records] = [this.offset as number, 0];
    async function take(): Promise<LogBatch | undefined> {
      const batch = await feed.take(batchLimit(options));
      if (batch.nextOffset === reached) return undefined;
      [reached, records] = [batch.nextOffset, records + batch.records.length];
      return batch;
    }
    const batch = await take();
    if (batch === undefined) return 0;
    await options.handle(batch, async () => (feed.hasMore && !this.#stopping.signal.aborted ? take() : undefined));
    await this.#advanceTo(reached);
    return records;
  }

  async #advanceTo(offset: number): Promise<void> {
    if (this.#reported !== undefined) await this.#reportStarted();
    this.offset = offset;
    this.#failures = 0;
  }
}

function isReadFault(code: unknown): code is "accessDenied" | "unreadableBatch" {
  return code === "accessDenied" || code === "unreadableBatch";
}
