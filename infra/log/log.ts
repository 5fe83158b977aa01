import type { SettingName, TopicSetting } from "./topic-settings.js";

/** The one interface that services have to Kafka and to the embedded log. */
export interface Log {
  /**
   * Creates the topic unless it exists: with `LogAppendTime`, without compaction, and kept for ever. An existing topic
   * is left as it is.
   */
  ensureTopic(topic: string, partitions: number): Promise<void>;
  /** Those of the topic's settings that decide whether it keeps its records. Only Kafka has any. */
  settings(topic: string): Promise<readonly TopicSetting[]>;
  /** Gives these settings the values that a new topic gets, and leaves the others alone. */
  adoptSettings(topic: string, names: readonly SettingName[]): Promise<void>;
  /** The topic as it is now, never from a cache. */
  describe(topic: string): Promise<TopicDescription>;
  /** The mark of the batch that holds an offset. Undefined where none does, and in a log that cannot lose its end. */
  markAt(topic: string, partition: number, offset: number): Promise<Mark | undefined>;
  /** For each partition, the first offset at or after the time, or its end. */
  offsetsAt(topic: string, timestampMs: number): Promise<ReadonlyMap<number, number>>;
  /**
   * Resolves once every record is durable, in order within a partition. A failure may have written some of them.
   * Records go to `partition` when it is given, else where Java's partitioner sends their key. It returns the first
   * one's offset, if it knows that they all follow it in one partition. By then it holds on to none of their bytes.
   */
  append(topic: string, records: readonly OutgoingRecord[], partition?: number): Promise<number | undefined>;
  /** Up to `limit` records from an offset, outside any group. */
  read(topic: string, partition: number, offset: number, limit: number): Promise<LogBatch>;
  consume(options: ConsumeOptions): Promise<Consumer>;
  deleteGroup(group: string): Promise<void>;
  close(): Promise<void>;
}

export interface TopicDescription {
  /** Changes when the topic is deleted and created again. */
  readonly id: string;
  readonly partitions: readonly PartitionRange[];
}

export interface PartitionRange {
  readonly partition: number;
  readonly start: number;
  /** The high watermark: every acknowledged record lies before it. */
  readonly end: number;
  /** Where the oldest open transaction began, if there is one. No reader gets past this offset until it ends. */
  readonly openFrom?: number;
}

/** Tells one batch of records from any other that is later written at its offset. */
export interface Mark {
  /** The batch's last. */
  readonly offset: number;
  /** Null matches nothing: the batch was lost before it could be marked. */
  readonly leaderEpoch: number | null;
  /** Null once compaction has rewritten the batch. */
  readonly checksum: number | null;
}

export interface OutgoingRecord {
  readonly key: string | null;
  readonly value: Buffer | string | null;
  readonly headers?: Readonly<Record<string, string>>;
}

export interface LogRecord {
  readonly offset: number;
  readonly timestampMs: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  /** Undefined when the record has none. They are text, but for Confluent's binary `__value_schema_id`, in hex. */
  readonly headers: Readonly<Record<string, string>> | undefined;
}

export interface LogBatch {
  readonly partition: number;
  /** Committed records in offset order. Empty when only transaction markers or aborted records were passed. */
  readonly records: readonly LogRecord[];
  /** Where to go on from. Offsets have gaps, so this can be more than the last record's offset plus one. */
  readonly nextOffset: number;
  /** Of the furthest batch that a consumer has taken records from, so it can lie past `nextOffset`. */
  readonly mark?: Mark;
  /** Set where compaction has removed records that this batch would have held. They lay before this offset. */
  readonly compactedTo?: number;
}

/** What the reader has stored of a partition. The group's offsets in Kafka are for lag tools only. */
export interface StoredPosition {
  readonly offset: number;
  /** The topic that the offset belongs to. Another id stops the partition. */
  readonly topicId: string;
}

export interface PartitionStop {
  readonly code: "offsetOutOfRange" | "topicRecreated" | "topicTruncated" | "accessDenied" | "unreadableBatch";
  readonly message: string;
}

export interface ConsumeOptions {
  readonly topic: string;
  readonly group: string;
  /** A batch holds what has been fetched, up to this many records. It never waits to fill. */
  readonly maxBatchRecords: number | (() => number);
  /** How long to leave a partition alone after a batch of this many records, so that the next is larger. */
  restMs?(records: number): number;
  /**
   * Called when a partition is assigned, after `handle` fails, and every few seconds while a partition is stopped.
   * `topic` is the topic now, for a reader that has stored nothing yet.
   */
  position(partition: number, topic: TopicDescription): Promise<StoredPosition>;
  /**
   * The stored marks of batches that the partition has held. If one is gone, the partition stops. Called after
   * `position`, and again whenever the broker may have lost records.
   */
  marks?(partition: number): Promise<readonly Mark[]>;
  /**
   * One call at a time per partition; partitions overlap, and fetching goes on meanwhile within a bounded buffer.
   * A rejection is logged and retried with backoff from `position`, for ever, and holds up no other partition.
   * One with the code `unreadableBatch` is also reported to `stopped`. The batches that it takes from `next` are
   * handled with this one.
   */
  handle(batch: LogBatch, next?: NextBatch): Promise<void>;
  /**
   * Asked before each batch, with the offset at which it would begin. A reader that has those records by other means
   * answers with what to do in place of `handle`, and they are passed over unread. It may wait until `signal` aborts.
   */
  shortcut?(partition: number, offset: number, signal: AbortSignal): Promise<Shortcut | undefined>;
  /** The partition cannot be read from its stored position. Nothing is skipped: it waits for a position that can. */
  stopped(partition: number, stop: PartitionStop): Promise<void>;
  /** The partition is being read from its stored position: after assignment, a failure or a stop. */
  started?(partition: number): Promise<void>;
}

/** The batch that follows, if it is at hand already. */
export type NextBatch = () => Promise<LogBatch | undefined>;

export interface Shortcut {
  readonly nextOffset: number;
  handle(): Promise<void>;
}

export interface Consumer {
  /** The partitions that this member owns now. */
  assigned(): readonly number[];
  /** Waits for the batches in hand, then leaves the group. */
  stop(): Promise<void>;
}

/** The most records that the consumer's next batch may hold. */
export function batchLimit({ maxBatchRecords }: ConsumeOptions): number {
  return typeof maxBatchRecords === "number" ? maxBatchRecords : maxBatchRecords();
}
