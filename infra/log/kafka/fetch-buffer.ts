import type { LogBatch, LogRecord, Mark } from "../log.js";
import { decodeBatch } from "../records/decode-batch.js";
import type { FetchedBatch } from "./committed-batches.js";

/** A fetch is bounded by its compressed size, which says little of the memory that its records take. */
const MAX_TAKEN_WEIGHT = 32 * 1024 * 1024;

/** One partition's fetched records. They stay compressed until taken, so they are small and die young. */
export class FetchBuffer {
  /** Where the next fetch starts. */
  fetchOffset: number;
  bufferedBytes = 0;
  readonly #batches: FetchedBatch[] = [];
  /** What the last `take` decoded beyond its limit. */
  #decoded: LogRecord[] = [];
  #decodedTo: number;
  #mark: Mark | undefined;

  constructor(
    readonly partition: number,
    offset: number,
  ) {
    this.fetchOffset = offset;
    this.#decodedTo = offset;
  }

  get isEmpty(): boolean {
    return this.#batches.length === 0 && this.#decoded.length === 0;
  }

  add(batches: readonly FetchedBatch[]): void {
    for (const batch of batches) {
      if (batch.nextOffset <= this.fetchOffset) continue;
      this.#batches.push(batch);
      this.bufferedBytes += sizeOf(batch);
      this.fetchOffset = batch.nextOffset;
    }
  }

  skipTo(offset: number): void {
    this.#decoded = this.#decoded.filter((record) => record.offset >= offset);
    while ((this.#batches[0]?.nextOffset ?? Infinity) <= offset)
      this.bufferedBytes -= sizeOf(this.#batches.shift() as FetchedBatch);
    this.#decodedTo = Math.max(this.#decodedTo, offset);
    this.fetchOffset = Math.max(this.fetchOffset, offset);
  }

  async take(maxRecords: number): Promise<LogBatch> {
    const records = this.#decoded;
    let used = 0;
    let weight = 0;
    let compactedTo: number | undefined;
    for (; used < this.#batches.length && records.length < maxRecords && weight < MAX_TAKEN_WEIGHT; used++) {
      const batch = this.#batches[used] as FetchedBatch;
      if (batch.bytes !== undefined) weight += await decodeBatch(batch.bytes, this.#decodedTo, records);
      if (batch.baseOffset > this.#decodedTo) compactedTo = batch.baseOffset;
      if (batch.thinned) compactedTo = batch.nextOffset;
      this.#decodedTo = batch.nextOffset;
      this.#mark = batch.mark;
      this.bufferedBytes -= sizeOf(batch);
    }
    this.#batches.splice(0, used);
    this.#decoded = records.splice(maxRecords);
    return {
      partition: this.partition,
      records,
      nextOffset: this.#decoded[0]?.offset ?? this.#decodedTo,
      mark: this.#mark,
      compactedTo,
    };
  }
}

/** Dropped batches weigh something too, or a run of them would be buffered without bound. */
function sizeOf({ bytes }: FetchedBatch): number {
  return bytes?.length ?? 64;
}
