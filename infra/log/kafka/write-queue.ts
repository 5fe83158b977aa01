import type { OutgoingRecord } from "../log.js";

interface Append {
  readonly start: number;
  readonly end: number;
  readonly calledMs: number;
  /** What its positions differ by from their offsets. Null once two of its batches have disagreed. */
  shift?: number | null;
  resolve(firstOffset: number | undefined): void;
  reject(error: Error): void;
}

/**
 * One partition's unacknowledged records, in the order of their appends. Positions count records since the queue was
 * made, so an answer that comes after its appends were given up touches no others.
 */
export class WriteQueue {
  readonly records: OutgoingRecord[] = [];
  /** The position of `records[0]`. */
  head = 0;
  /** A batch is on its way or waiting to be retried. The next must not overtake it. */
  busy = false;
  /** Why the last attempt failed, if it did. */
  lastError: unknown;
  readonly #appends: Append[] = [];
  #progressMs = 0;

  constructor(readonly partition: number) {}

  push(records: readonly OutgoingRecord[], calledMs: number): Promise<number | undefined> {
    const start = this.head + this.records.length;
    for (const record of records) this.records.push(record);
    return new Promise((resolve, reject) => {
      this.#appends.push({ start, end: start + records.length, calledMs, resolve, reject });
    });
  }

  /** `shift` is the offset at which the batch was written, less its position. */
  acknowledge(end: number, shift: number): void {
    this.#progressMs = performance.now();
    this.lastError = undefined;
    this.#dropBefore(end);
    for (const append of this.#appends) {
      if (append.start >= end) break;
      append.shift = append.shift === undefined || append.shift === shift ? shift : null;
    }
    for (const { start, shift: own, resolve } of this.#takeWhile((each) => each.end <= end))
      resolve(typeof own === "number" ? start + own : undefined);
  }

  /** Fails every append that has a record before the position. */
  fail(end: number, error: Error): void {
    this.#reject((append) => append.start < end, error);
  }

  /** Fails the appends that have seen no progress since a time. A long queue that moves is not a fault. */
  failStalled(sinceMs: number, error: () => Error): void {
    const oldest = this.#appends[0];
    if (oldest === undefined || Math.max(oldest.calledMs, this.#progressMs) > sinceMs) return;
    this.#reject((append) => append.calledMs <= sinceMs, error());
  }

  #reject(matches: (append: Append) => boolean, error: Error): void {
    const failed = this.#takeWhile(matches);
    this.#dropBefore(failed.at(-1)?.end ?? 0);
    for (const append of failed) append.reject(error);
  }

  #takeWhile(matches: (append: Append) => boolean): Append[] {
    const firstOther = this.#appends.findIndex((append) => !matches(append));
    return this.#appends.splice(0, firstOther < 0 ? this.#appends.length : firstOther);
  }

  #dropBefore(position: number): void {
    if (position <= this.head) return;
    this.records.splice(0, position - this.head);
    this.head = position;
  }
}
