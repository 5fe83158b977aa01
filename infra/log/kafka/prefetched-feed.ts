import type { LogBatch, Mark, StoredPosition } from "../log.js";
import type { PartitionFeed, Verify } from "../reading/partition-source.js";
import { Wakeup } from "../reading/wakeup.js";
import { committedBatches } from "./committed-batches.js";
import type { Connection } from "./connection/connection.js";
import { FetchBuffer } from "./fetch-buffer.js";
import type { FetchedPartition } from "./protocol/request-fetch.js";

/** A partition is left out of fetches while it holds this much, so it never holds more than this and one fetch. */
const FULL_BYTES = 2 * 1024 * 1024;

/** A partition as its reader and the fetcher share it. */
export class PrefetchedFeed implements PartitionFeed {
  readonly topicId: string;
  readonly buffer: FetchBuffer;
  /** Undefined until it is looked up, and again after a failed fetch. */
  leader: string | undefined;
  readonly #wakeup = new Wakeup();
  #lastMark: Mark | undefined;
  #lastBroker: Connection | undefined;
  #error: unknown;
  #closed = false;
  #isSkipping = false;

  constructor(
    partition: number,
    { offset, topicId }: StoredPosition,
    private readonly verify: Verify,
    private readonly onRoom: () => void,
  ) {
    this.topicId = topicId;
    this.buffer = new FetchBuffer(partition, offset);
  }

  get ended(): boolean {
    return this.#closed || this.#error !== undefined;
  }

  get full(): boolean {
    return this.#isSkipping || this.buffer.bufferedBytes >= FULL_BYTES;
  }

  /**
   * Throws if the partition was cut since the last fetch. That takes a broker's restart, which ends the connection, or
   * an election, which starts an epoch. So only then is the broker asked.
   */
  async add(fetched: FetchedPartition, broker: Connection): Promise<void> {
    const batches = committedBatches(fetched);
    const mark = batches.at(-1)?.mark ?? this.#lastMark;
    if (broker !== this.#lastBroker || mark?.leaderEpoch !== this.#lastMark?.leaderEpoch)
      await this.verify(this.#lastMark);
    this.#lastBroker = broker;
    this.#lastMark = mark;
    this.buffer.add(batches);
    if (!this.buffer.isEmpty) this.#wakeup.wake();
  }

  /** The reader meets the error after the records that were fetched before it. */
  fail(error: unknown): void {
    this.#error = error;
    this.#wakeup.wake();
  }

  async ready(): Promise<void> {
    if (this.#isSkipping) {
      this.#isSkipping = false;
      this.onRoom();
    }
    while (this.buffer.isEmpty && !this.#closed) {
      if (this.#error !== undefined) throw this.#error;
      await this.#wakeup.wait();
    }
  }

  async take(maxRecords: number): Promise<LogBatch> {
    const batch = await this.buffer.take(maxRecords);
    this.onRoom();
    return batch;
  }

  get hasMore(): boolean {
    return !this.buffer.isEmpty;
  }

  skipTo(offset: number): void {
    this.buffer.skipTo(offset);
    this.#isSkipping = true;
  }

  close(): void {
    this.#closed = true;
    this.#wakeup.wake();
  }
}
