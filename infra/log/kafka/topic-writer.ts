import { codeOf, MeterlineError } from "../../../domain/values/index.js";
import { sleep } from "../../retry.js";
import type { OutgoingRecord } from "../log.js";
import { type EncodedBatch, encodeBatch } from "../records/encode-batch.js";
import { routeRecords } from "../records/route-records.js";
import type { Cluster } from "./cluster.js";
import { BrokerLinks } from "./connection/broker-links.js";
import { PRODUCE } from "./protocol/apis.js";
import { brokerError, ERROR, isRetriable } from "./protocol/error-codes.js";
import { asLogError, retryDelayMs, retrying } from "./retrying.js";
import { WriteQueue } from "./write-queue.js";

const STALL_TIMEOUT_MS = 10_000;
const STALL_CHECK_MS = 250;
const PRODUCE_TIMEOUT_MS = 6000;
const FIRST_LOOKUP_BUDGET_MS = 6000;
const LEADERS_MAX_AGE_MS = 5000;
/** Before compression. Half of a broker's default `message.max.bytes`. */
const MAX_BATCH_BYTES = 512 * 1024;
const MAX_REQUEST_BYTES = 4 * 1024 * 1024;

interface SentBatch extends EncodedBatch {
  readonly queue: WriteQueue;
  readonly partition: number;
  readonly end: number;
}

/** Where a batch was written, or else why it was not. */
interface Result {
  readonly baseOffset?: number;
  readonly error?: unknown;
}

/**
 * Appends to one topic. Each leader has one request in flight, and appends that arrive meanwhile share the next.
 * Retries are not idempotent: they may write a record twice, and never lose or reorder its first copy.
 */
export class TopicWriter {
  readonly #links: BrokerLinks;
  readonly #queues = new Map<number, WriteQueue>();
  readonly #busyLeaders = new Set<string | undefined>();
  #leaders: readonly (string | undefined)[] = [];
  #leadersReadMs = 0;
  #lookup: Promise<void> | undefined;
  #stallCheck: NodeJS.Timeout | undefined;
  #batchBytes = MAX_BATCH_BYTES;
  #failures = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly topic: string,
  ) {
    this.#links = new BrokerLinks(cluster.options);
  }

  async append(records: readonly OutgoingRecord[], partition: number | undefined): Promise<number | undefined> {
    const calledMs = performance.now();
    if ((partition ?? 0) >= this.#leaders.length) await this.#readLeaders(FIRST_LOOKUP_BUDGET_MS);
    else if (calledMs - this.#leadersReadMs > LEADERS_MAX_AGE_MS) void this.#refreshLeaders();
    const written = [...routeRecords(this.topic, this.#leaders.length, records, partition)].map(([target, list]) => {
      const queue = this.#queues.get(target) ?? new WriteQueue(target);
      this.#queues.set(target, queue);
      return queue.push(list, calledMs);
    });
    this.#stallCheck ??= setInterval(() => this.#failStalled(), STALL_CHECK_MS);
    this.#sendWhatCanGo();
    const offsets = await Promise.all(written);
    return offsets.length === 1 ? offsets[0] : undefined;
  }

  close(): void {
    this.#links.close();
    clearInterval(this.#stallCheck);
    for (const queue of this.#queues.values())
      queue.fail(Infinity, new MeterlineError("logClosed", "The log is closed"));
  }

  /** Shared, so appends that wait for it go on in the order of their calls. */
  #readLeaders(budgetMs: number): Promise<void> {
    this.#lookup ??= retrying(budgetMs, async () => {
      this.#leaders = (await this.cluster.metadata(this.topic)).leaders;
    }).finally(() => {
      this.#leadersReadMs = performance.now();
      this.#lookup = undefined;
    });
    return this.#lookup;
  }

  /** On failure the old leaders stay, and sending to them reports the fault. */
  #refreshLeaders(): Promise<void> {
    return this.#readLeaders(0).catch(() => {});
  }

  #sendWhatCanGo(): void {
    const waiting = [...this.#queues.values()].filter((queue) => !queue.busy && queue.records.length > 0);
    for (const leader of new Set(waiting.map(({ partition }) => this.#leaders[partition]))) {
      if (this.#busyLeaders.has(leader)) continue;
      const batches = this.#nextBatches(waiting.filter(({ partition }) => this.#leaders[partition] === leader));
      void this.#send(leader, batches);
    }
  }

  #nextBatches(queues: readonly WriteQueue[]): SentBatch[] {
    const batches: SentBatch[] = [];
    let requestBytes = 0;
    for (const queue of queues) {
      if (requestBytes >= MAX_REQUEST_BYTES) break;
      const batch = encodeBatch(queue.records, 0, this.#batchBytes, Date.now());
      batches.push({ ...batch, queue, partition: queue.partition, end: queue.head + batch.count });
      requestBytes += batch.bytes.length;
      queue.busy = true;
      // To the back of the line, so a full request does not leave out the same partitions every time.
      this.#queues.delete(queue.partition);
      this.#queues.set(queue.partition, queue);
    }
    return batches;
  }

  async #send(leader: string | undefined, batches: readonly SentBatch[]): Promise<void> {
    this.#busyLeaders.add(leader);
    const resultOf = await this.#produce(leader, batches);
    this.#busyLeaders.delete(leader);
    const toRetry = batches.filter((batch) => !this.#settle(batch, resultOf(batch.partition)));
    this.#sendWhatCanGo();
    if (toRetry.length === 0) {
      this.#failures = 0;
      return;
    }
    await sleep(retryDelayMs(this.#failures++));
    this.cluster.askAnother();
    await this.#refreshLeaders();
    for (const { queue } of toRetry) queue.busy = false;
    this.#sendWhatCanGo();
  }

  /** Only the broker's own word for a partition counts as success. */
  async #produce(leader: string | undefined, batches: readonly SentBatch[]): Promise<(partition: number) => Result> {
    try {
      if (leader === undefined) throw brokerError(ERROR.leaderNotAvailable);
      const request = { timeoutMs: PRODUCE_TIMEOUT_MS, topics: [{ topic: this.topic, batches }] };
      const { topics } = await this.#links.to(leader).send(PRODUCE, request, PRODUCE_TIMEOUT_MS + 1000);
      const answers = new Map(topics[0]?.partitions.map((answer) => [answer.partition, answer]));
      return (partition) => {
        const { errorCode = ERROR.unknownTopicOrPartition, baseOffset } = answers.get(partition) ?? {};
        if (errorCode === ERROR.topicAuthorizationFailed) return { error: this.cluster.denied("Write", this.topic) };
        return errorCode === ERROR.none ? { baseOffset } : { error: brokerError(errorCode) };
      };
    } catch (error) {
      return () => ({ error });
    }
  }

  /** False when the batch has to be sent again after a pause. */
  #settle({ queue, end, count, uncompressedBytes }: SentBatch, { baseOffset, error }: Result): boolean {
    if (isRetriable(error)) {
      queue.lastError = error;
      return false;
    }
    const tooLarge = codeOf(error) === ERROR.messageTooLarge || codeOf(error) === ERROR.recordListTooLarge;
    if (baseOffset !== undefined) queue.acknowledge(end, baseOffset - (end - count));
    else if (!tooLarge) queue.fail(end, asLogError(error));
    else if (count > 1) this.#batchBytes = Math.min(this.#batchBytes, uncompressedBytes / 2);
    else queue.fail(end, new MeterlineError("recordTooLarge", `A record is larger than topic ${this.topic} allows`));
    queue.busy = false;
    return true;
  }

  #failStalled(): void {
    const queues = [...this.#queues.values()];
    const sinceMs = performance.now() - STALL_TIMEOUT_MS;
    for (const queue of queues) {
      // A throttle is no stall. Giving up would make the caller send again what has been written, or is about to be.
      if (this.#links.throttledUntilMs(this.#leaders[queue.partition]) > sinceMs) continue;
      queue.failStalled(sinceMs, () => asLogError(queue.lastError ?? brokerError(ERROR.requestTimedOut)));
    }
    if (queues.some((queue) => queue.records.length > 0)) return;
    clearInterval(this.#stallCheck);
    this.#stallCheck = undefined;
  }
}
