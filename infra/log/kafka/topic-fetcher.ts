import type { Logger } from "pino";
import { MeterlineError } from "../../../domain/values/index.js";
import { sleep } from "../../retry.js";
import type { StoredPosition } from "../log.js";
import type { PartitionFeed, Verify } from "../reading/partition-source.js";
import type { Cluster } from "./cluster.js";
import { BrokerLinks } from "./connection/broker-links.js";
import type { Connection } from "./connection/connection.js";
import { PrefetchedFeed } from "./prefetched-feed.js";
import { brokerError, ERROR, isRetriable } from "./protocol/error-codes.js";
import { checkFetched, type FetchedPartition, MAX_FETCH_BYTES, requestFetch } from "./protocol/request-fetch.js";
import { retryDelayMs } from "./retrying.js";

/** A broker answers as soon as it has a record. The wait only delays a partition that joins the next fetch. */
const MAX_WAIT_MS = 100;
const MAX_WAIT_WHILE_FULL_MS = 20;

/** Keeps one consumer's feeds filled, with one fetch in flight to each leader, and follows leaders as they move. */
export class TopicFetcher {
  readonly #links: BrokerLinks;
  readonly #feeds = new Set<PrefetchedFeed>();
  readonly #busyLeaders = new Set<string>();
  readonly #closing = new AbortController();
  #findingLeaders = false;
  #failures = 0;
  #maxBytes = MAX_FETCH_BYTES;

  constructor(
    private readonly cluster: Cluster,
    private readonly topic: string,
    private readonly logger: Logger,
  ) {
    this.#links = new BrokerLinks(cluster.options);
  }

  open(partition: number, position: StoredPosition, verify: Verify): PartitionFeed {
    const feed = new PrefetchedFeed(partition, position, verify, () => this.#fetchWhatHasRoom());
    this.#feeds.add(feed);
    this.#fetchWhatHasRoom();
    return feed;
  }

  close(): void {
    this.#closing.abort();
    this.#feeds.clear();
    this.#links.close();
  }

  #fetchWhatHasRoom(): void {
    for (const feed of this.#feeds) if (feed.ended) this.#feeds.delete(feed);
    for (const feed of this.#feeds) {
      if (feed.leader === undefined) void this.#findLeaders();
      else if (!feed.full && !this.#busyLeaders.has(feed.leader)) void this.#fetch(feed.leader, feed.topicId);
    }
  }

  async #fetch(leader: string, topicId: string): Promise<void> {
    const led = [...this.#feeds].filter((feed) => feed.leader === leader && feed.topicId === topicId);
    const feeds = new Map(led.filter((feed) => !feed.full).map((feed) => [feed.buffer.partition, feed]));
    const wanted = [...feeds.values()].map((feed) => feed.buffer);
    const maxWaitMs = feeds.size < led.length ? MAX_WAIT_WHILE_FULL_MS : MAX_WAIT_MS;
    this.#busyLeaders.add(leader);
    try {
      const broker = this.#links.to(leader);
      const partitions = await requestFetch(broker, topicId, wanted, { maxBytes: this.#maxBytes, maxWaitMs });
      // A quota holds back an answer whole, so large fetches could wait for ever behind others' small ones.
      this.#maxBytes = Math.min(Math.ceil(this.#maxBytes * (partitions.length === 0 ? 1 / 8 : 2)), MAX_FETCH_BYTES);
      const filling = partitions.map(async (fetched) => {
        const feed = feeds.get(fetched.partition);
        if (feed === undefined || feed.ended) return;
        await this.#fill(feed, fetched, broker).catch((error: unknown) => this.#recover([feed], error));
      });
      await Promise.all(filling);
      if ([...this.#feeds].every((feed) => feed.leader !== undefined)) this.#failures = 0;
    } catch (error) {
      this.#recover([...feeds.values()], error);
    }
    this.#busyLeaders.delete(leader);
    this.#fetchWhatHasRoom();
  }

  async #fill(feed: PrefetchedFeed, fetched: FetchedPartition, broker: Connection): Promise<void> {
    // The error is for the process. The reader gets the one below, which stops its partition.
    if (fetched.errorCode === ERROR.topicAuthorizationFailed) this.cluster.denied("Read", this.topic);
    checkFetched(fetched);
    await feed.add(fetched, broker);
    // A broker fills its answer in the order asked, so a partition that was served goes to the back.
    if (fetched.bytes.length > 0 && this.#feeds.delete(feed)) this.#feeds.add(feed);
  }

  /** A moved leader is followed here. Anything else, such as an offset out of range, is for the reader to judge. */
  #recover(feeds: readonly PrefetchedFeed[], error: unknown): void {
    for (const feed of feeds) {
      if (isRetriable(error)) feed.leader = undefined;
      else feed.fail(error);
    }
    if (!isRetriable(error) || this.#closing.signal.aborted) return;
    if (this.#failures++ === 0) this.logger.warn({ err: error }, "A fetch failed; looking for the leader");
  }

  async #findLeaders(): Promise<void> {
    if (this.#findingLeaders) return;
    this.#findingLeaders = true;
    const lost = (): PrefetchedFeed[] => [...this.#feeds].filter((feed) => feed.leader === undefined);
    try {
      if (this.#failures > 0) {
        await sleep(retryDelayMs(this.#failures), this.#closing.signal);
        this.cluster.askAnother();
      }
      const { topicId, leaders } = await this.cluster.metadata(this.topic);
      for (const feed of lost()) {
        if (feed.topicId === topicId) feed.leader = leaders[feed.buffer.partition];
        else feed.fail(new MeterlineError("topicRecreated", `Topic ${this.topic} was deleted and created again`));
      }
      if (lost().some((feed) => !feed.ended)) throw brokerError(ERROR.leaderNotAvailable);
    } catch (error) {
      this.#recover(lost(), error);
    }
    this.#findingLeaders = false;
    this.#fetchWhatHasRoom();
  }
}
