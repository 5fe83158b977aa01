import { EventEmitter } from "node:events";
import type { Logger } from "pino";
import { MeterlineError } from "../../../domain/values/index.js";
import type { Database } from "../../db/database.js";
import type { ConsumeOptions, Consumer, Log, LogBatch, OutgoingRecord, TopicDescription } from "../log.js";
import { OwnedPartitions } from "../reading/owned-partitions.js";
import type { PartitionSource } from "../reading/partition-source.js";
import { Slots } from "../reading/slots.js";
import { encodeBatch } from "../records/encode-batch.js";
import { routeRecords } from "../records/route-records.js";
import { LocalGroup } from "./local-group.js";
import { LogTables, type PartitionBatch } from "./log-tables.js";
import { type Appends, TableFeed } from "./table-feed.js";

const MAX_BATCH_BYTES = 128 * 1024;
const BATCHES_PER_STATEMENT = 64;

export interface EmbeddedLog extends Log {
  /** Retention: moves the partition's start up to the offset, at most to its end, and frees what lies before. */
  trim(topic: string, partition: number, beforeOffset: number): Promise<void>;
}

/**
 * A log in two tables of the database, for one process: appends wake only the consumers of the same log object.
 * Closing it leaves the database open. On PGlite, a call from inside a transaction would wait for ever.
 */
export async function openEmbeddedLog(database: Database, logger: Logger): Promise<EmbeddedLog> {
  const tables = new LogTables(database);
  await tables.create();
  return new TableLog(tables, await tables.partitionCounts(), logger);
}

class TableLog implements EmbeddedLog {
  readonly #appends: Appends = new EventEmitter();
  /** Writes take turns, so appends land in the order of their calls. */
  readonly #writes = new Slots(1);
  readonly #groups = new Set<LocalGroup>();
  readonly #consumers = new Set<Consumer>();

  constructor(
    private readonly tables: LogTables,
    private partitionCounts: ReadonlyMap<string, number>,
    private readonly logger: Logger,
  ) {
    this.#appends.setMaxListeners(0);
  }

  ensureTopic(topic: string, partitions: number): Promise<void> {
    return this.#writes.run(async () => {
      await this.tables.addTopic(topic, partitions);
      this.partitionCounts = await this.tables.partitionCounts();
      for (const group of this.#groups) if (group.topic === topic) group.rebalance();
    });
  }

  async settings(): Promise<readonly never[]> {
    return [];
  }

  async adoptSettings(): Promise<void> {}

  /** Its records are stored with its readers' positions, so it cannot lose what they have read. */
  async markAt(): Promise<undefined> {
    return undefined;
  }

  describe(topic: string): Promise<TopicDescription> {
    return this.tables.describe(topic);
  }

  async offsetsAt(topic: string, timestampMs: number): Promise<ReadonlyMap<number, number>> {
    this.#partitionsOf(topic);
    return this.tables.offsetsAt(topic, timestampMs);
  }

  async append(topic: string, records: readonly OutgoingRecord[], partition?: number): Promise<number | undefined> {
    if (records.length === 0) return undefined;
    return this.#writes.run(async () => {
      const nowMs = Date.now();
      const batches: PartitionBatch[] = [];
      for (const [target, list] of routeRecords(topic, this.#partitionsOf(topic), records, partition)) {
        for (let from = 0; from < list.length; ) {
          const batch = encodeBatch(list, from, MAX_BATCH_BYTES, nowMs);
          batches.push({ ...batch, partition: target });
          from += batch.count;
        }
      }
      let firstOffset: number | undefined;
      while (batches.length > 0) {
        const some = batches.splice(0, BATCHES_PER_STATEMENT);
        const offset = await this.tables.insert(topic, some, nowMs);
        firstOffset ??= offset;
        for (const batch of some) this.#appends.emit("append", topic, batch.partition);
      }
      return partition === undefined ? undefined : firstOffset;
    });
  }

  async read(topic: string, partition: number, offset: number, limit: number): Promise<LogBatch> {
    this.#partitionsOf(topic);
    return this.tables.read(topic, partition, offset, limit);
  }

  trim(topic: string, partition: number, beforeOffset: number): Promise<void> {
    return this.#writes.run(() => this.tables.trim(topic, partition, beforeOffset));
  }

  async consume(options: ConsumeOptions): Promise<Consumer> {
    const { topic, group: name } = options;
    const source: PartitionSource = {
      describe: () => this.describe(topic),
      markAt: () => this.markAt(),
      open: (partition, { offset }) => new TableFeed(this.tables, this.#appends, topic, partition, offset),
    };
    const owned = new OwnedPartitions(options, source, this.logger.child({ topic, group: name }));
    const group =
      [...this.#groups].find((each) => each.name === name && each.topic === topic) ??
      new LocalGroup(name, topic, () => this.partitionCounts.get(topic) ?? 0);
    this.#groups.add(group);
    group.members.add(owned);
    group.rebalance();
    const consumer: Consumer = {
      assigned: () => owned.list(),
      stop: async () => {
        await group.leave(owned);
        this.#consumers.delete(consumer);
      },
    };
    this.#consumers.add(consumer);
    return consumer;
  }

  async deleteGroup(name: string): Promise<void> {
    const groups = [...this.#groups].filter((group) => group.name === name);
    if (groups.some((group) => group.members.size > 0)) {
      throw new MeterlineError("groupNotEmpty", `Group ${name} still has members`);
    }
    for (const group of groups) this.#groups.delete(group);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#consumers].map((consumer) => consumer.stop()));
    await this.#writes.run(() => Promise.resolve());
  }

  #partitionsOf(topic: string): number {
    const partitions = this.partitionCounts.get(topic);
    if (partitions === undefined) throw new MeterlineError("unknownTopic", `Topic ${topic} does not exist`);
    return partitions;
  }
}
