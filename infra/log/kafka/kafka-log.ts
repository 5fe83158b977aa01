import type { Logger } from "pino";
import { MeterlineError } from "../../../domain/values/index.js";
import type { ConsumeOptions, Consumer, Log, LogBatch, Mark, OutgoingRecord, TopicDescription } from "../log.js";
import type { SettingName, TopicSetting } from "../topic-settings.js";
import { Cluster } from "./cluster.js";
import { checkSasl } from "./connection/sasl.js";
import { GroupConsumer } from "./group-consumer.js";
import type { KafkaOptions } from "./kafka-options.js";
import { PointReader } from "./point-reader.js";
import { DELETE_GROUPS } from "./protocol/apis.js";
import { brokerError, ERROR } from "./protocol/error-codes.js";
import { retrying } from "./retrying.js";
import { shareNext } from "./share-next.js";
import { TopicAdmin } from "./topic-admin.js";
import { TopicWriter } from "./topic-writer.js";

export type { KafkaOptions };

const RETRY_BUDGET_MS = 8000;
/** Health checks call `describe`, and want to hear of an outage soon. */
const DESCRIBE_BUDGET_MS = 1500;

/**
 * The log on Kafka. It connects on first use, so opening succeeds while the brokers are away.
 *
 * It speaks the protocol itself. kafkajs's producer and consumer lose data in our tests: they acknowledge records that
 * were never written, deliver aborted ones, and skip offsets without a word. It has no public way to send a request.
 * Confluent's client gives no raw batches, which marks need, and current @platformatic/kafka needs Node 22.
 */
export async function openKafkaLog(options: KafkaOptions, logger: Logger): Promise<Log> {
  if (options.sasl) checkSasl(options.sasl);
  return new KafkaLog(new Cluster(options), logger);
}

class KafkaLog implements Log {
  readonly #admin: TopicAdmin;
  readonly #reader: PointReader;
  readonly #writers = new Map<string, TopicWriter>();
  readonly #consumers = new Set<Consumer>();
  readonly #appends = new Set<Promise<unknown>>();
  #closed = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly logger: Logger,
  ) {
    this.#admin = new TopicAdmin(cluster);
    this.#reader = new PointReader(cluster);
  }

  ensureTopic(topic: string, partitions: number): Promise<void> {
    return retrying(RETRY_BUDGET_MS, () => this.#admin.ensure(topic, partitions));
  }

  describe(topic: string): Promise<TopicDescription> {
    return retrying(DESCRIBE_BUDGET_MS, () => this.#admin.describe(topic));
  }

  settings(topic: string): Promise<readonly TopicSetting[]> {
    return retrying(DESCRIBE_BUDGET_MS, () => this.#admin.settings(topic));
  }

  adoptSettings(topic: string, names: readonly SettingName[]): Promise<void> {
    return retrying(RETRY_BUDGET_MS, () => this.#admin.adoptSettings(topic, names));
  }

  markAt(topic: string, partition: number, offset: number): Promise<Mark | undefined> {
    return retrying(DESCRIBE_BUDGET_MS, () => this.#reader.markAt(topic, partition, offset));
  }

  offsetsAt(topic: string, timestampMs: number): Promise<ReadonlyMap<number, number>> {
    return retrying(RETRY_BUDGET_MS, () => this.#admin.offsetsAt(topic, timestampMs));
  }

  async append(topic: string, records: readonly OutgoingRecord[], partition?: number): Promise<number | undefined> {
    this.#refuseIfClosed();
    if (records.length === 0) return undefined;
    const writer = this.#writers.get(topic) ?? new TopicWriter(this.cluster, topic);
    this.#writers.set(topic, writer);
    const written = writer.append(records, partition);
    this.#appends.add(written);
    try {
      return await written;
    } finally {
      this.#appends.delete(written);
    }
  }

  read(topic: string, partition: number, offset: number, limit: number): Promise<LogBatch> {
    return retrying(RETRY_BUDGET_MS, () => this.#reader.read(topic, partition, offset, limit));
  }

  async consume(options: ConsumeOptions): Promise<Consumer> {
    this.#refuseIfClosed();
    const { topic, group } = options;
    const member = new GroupConsumer(
      this.cluster,
      options,
      {
        describe: shareNext(() => this.describe(topic)),
        markAt: (partition, offset) => this.markAt(topic, partition, offset),
      },
      this.logger.child({ topic, group }),
    );
    const consumer: Consumer = {
      assigned: () => member.assigned(),
      stop: async () => {
        await member.stop();
        this.#consumers.delete(consumer);
      },
    };
    this.#consumers.add(consumer);
    return consumer;
  }

  deleteGroup(group: string): Promise<void> {
    return retrying(RETRY_BUDGET_MS, async () => {
      const coordinator = await this.cluster.coordinator(group);
      const { results } = await this.cluster.links.to(coordinator).send(DELETE_GROUPS, { groupIds: [group] });
      for (const { errorCode } of results) {
        if (errorCode === ERROR.nonEmptyGroup)
          throw new MeterlineError("groupNotEmpty", `Group ${group} still has members`);
        if (errorCode !== ERROR.none && errorCode !== ERROR.groupIdNotFound) throw brokerError(errorCode);
      }
    });
  }

  /** Consumers go first, because their batches in hand may still append. */
  async close(): Promise<void> {
    await Promise.all([...this.#consumers].map((consumer) => consumer.stop()));
    this.#closed = true;
    await Promise.allSettled(this.#appends);
    for (const writer of this.#writers.values()) writer.close();
    this.#reader.close();
    this.cluster.links.close();
  }

  #refuseIfClosed(): void {
    if (this.#closed) throw new MeterlineError("logClosed", "The log is closed");
  }
}
