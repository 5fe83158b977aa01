import type { Logger } from "pino";
import { backoffMs, sleep } from "../../retry.js";
import {
  batchLimit,
  type ConsumeOptions,
  type PartitionStop,
  type StoredPosition,
  type TopicDescription,
} from "../log.js";
import type { PartitionFeed, PartitionSource } from "./partition-source.js";
import type { Slots } from "./slots.js";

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
        await sleep(backoffMs(this.#failures++), signal);
      }
    }
  }

  async #readablePosition(): Promise<StoredPosition | undefined> {
    const { options, source, logger } = this.context;
    const topic = await source.describe();
    if (this.#stopping.signal.aborted) return undefined;
    const position = await options.position(this.partition, topic);
    // The last owner may have stored an offset past the end just described, so only a later look can condemn it.
    const stop = this.#stopFor(position, topic) && this.#stopFor(position, await source.describe());
    if (stop === undefined) return position;
    if (stop.code !== this.#reported) {
      logger.error({ partition: this.partition, code: stop.code }, stop.message);
      await options.stopped(this.partition, stop);
      this.#reported = stop.code;
    }
    return undefined;
  }

  #stopFor({ offset, topicId }: StoredPosition, topic: TopicDescription): PartitionStop | undefined {
    const name = `Partition ${this.partition} of ${this.context.options.topic}`;
    const range = topic.partitions.find(({ partition }) => partition === this.partition);
    if (topicId !== topic.id || range === undefined) {
      const message = `${name} was read under topic id ${topicId}, but the topic was created again as ${topic.id}`;
      return { code: "topicRecreated", message };
    }
    if (offset >= range.start && offset <= range.end) return undefined;
    const message = `${name} runs from offset ${range.start} to ${range.end}, but the stored offset is ${offset}`;
    return { code: "offsetOutOfRange", message };
  }

  async #readFrom(position: StoredPosition): Promise<void> {
    const feed = this.context.source.open(this.partition, position);
    this.#feed = feed;
    this.#reported = undefined;
    this.offset = position.offset;
    try {
      await this.context.options.started?.(this.partition);
      while (!this.#stopping.signal.aborted) {
        await feed.ready();
        const records = await this.context.slots.run(() => this.#handleNext(feed));
        const restMs = this.context.options.restMs?.(records) ?? 0;
        if (restMs > 0) await sleep(restMs, this.#stopping.signal);
      }
    } finally {
      feed.close();
    }
  }

  /** The batch is taken only once a slot is free, so it holds all that arrived during the wait. Returns its size. */
  async #handleNext(feed: PartitionFeed): Promise<number> {
    if (this.#stopping.signal.aborted) return 0;
    const batch = await feed.take(batchLimit(this.context.options));
    if (batch.nextOffset === this.offset) return 0;
    await this.context.options.handle(batch);
    this.offset = batch.nextOffset;
    this.#failures = 0;
    return batch.records.length;
  }
}
