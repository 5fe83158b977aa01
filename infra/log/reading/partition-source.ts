import type { LogBatch, Mark, StoredPosition, TopicDescription } from "../log.js";

/** What a log gives its consumers' readers, for one topic. */
export interface PartitionSource {
  describe(): Promise<TopicDescription>;
  markAt(partition: number, offset: number): Promise<Mark | undefined>;
  open(partition: number, position: StoredPosition, verify: Verify): PartitionFeed;
}

/**
 * A feed that could be cut calls this before it takes in its first fetch, and any that may not follow on from the
 * last. It throws if the partition has lost the last batch fetched, or one that the reader knows of.
 */
export type Verify = (lastFetched: Mark | undefined) => Promise<void>;

/** One partition's records from a position on. After a rejection the reader closes it and opens another. */
export interface PartitionFeed {
  /** Resolves when `take` may have something, or the feed is closed. */
  ready(): Promise<void>;
  /** Whether `take` may have something now. */
  readonly hasMore: boolean;
  take(maxRecords: number): Promise<LogBatch>;
  /** Drops what lies before the offset, and need fetch no more until `ready` is called. */
  skipTo(offset: number): void;
  close(): void;
}
