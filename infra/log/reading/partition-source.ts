import type { LogBatch, StoredPosition, TopicDescription } from "../log.js";

/** What a log gives its consumers' readers, for one topic. */
export interface PartitionSource {
  describe(): Promise<TopicDescription>;
  open(partition: number, position: StoredPosition): PartitionFeed;
}

/** One partition's records from a position on. After a rejection the reader closes it and opens another. */
export interface PartitionFeed {
  /** Resolves when `take` may have something, or the feed is closed. */
  ready(): Promise<void>;
  take(maxRecords: number): Promise<LogBatch>;
  close(): void;
}
