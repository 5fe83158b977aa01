import type { EventEmitter } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { LogBatch } from "../log.js";
import type { PartitionFeed } from "../reading/partition-source.js";
import { Wakeup } from "../reading/wakeup.js";
import type { LogTables } from "./log-tables.js";

export type Appends = EventEmitter<{ append: [topic: string, partition: number] }>;

/** Reads a partition from the tables, and sleeps at its end until this process appends to it. */
export class TableFeed implements PartitionFeed {
  readonly #wakeup = new Wakeup();
  #mayHaveRecords = true;
  #closed = false;

  constructor(
    private readonly tables: LogTables,
    private readonly appends: Appends,
    private readonly topic: string,
    private readonly partition: number,
    private offset: number,
  ) {
    appends.on("append", this.#onAppend);
  }

  readonly #onAppend = (topic: string, partition: number): void => {
    if (topic !== this.topic || partition !== this.partition) return;
    this.#mayHaveRecords = true;
    this.#wakeup.wake();
  };

  async ready(): Promise<void> {
    while (!this.#mayHaveRecords && !this.#closed) await this.#wakeup.wait();
    // PGlite can answer without a turn of the event loop, so a backlog would otherwise starve sockets and timers.
    await setImmediate();
  }

  async take(maxRecords: number): Promise<LogBatch> {
    this.#mayHaveRecords = false;
    const batch = await this.tables.read(this.topic, this.partition, this.offset, maxRecords);
    if (batch.records.length === maxRecords) this.#mayHaveRecords = true;
    this.offset = batch.nextOffset;
    return batch;
  }

  get hasMore(): boolean {
    return this.#mayHaveRecords;
  }

  skipTo(offset: number): void {
    this.offset = offset;
  }

  close(): void {
    this.#closed = true;
    this.appends.off("append", this.#onAppend);
    this.#wakeup.wake();
  }
}
