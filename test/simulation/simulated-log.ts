import type { Logger } from "pino";
import { MeterlineError } from "../../domain/values/index.js";
import {
  batchLimit,
  type ConsumeOptions,
  type Consumer,
  type Log,
  type LogBatch,
  type LogRecord,
  type OutgoingRecord,
  type TopicDescription,
} from "../../infra/log/log.js";
import { partitionFor } from "../../infra/log/partition-for.js";
import { InjectedFault, Process, type Scheduler } from "./scheduler.js";

export const MAX_PARTITIONS = 3;

export interface StoredRecord extends LogRecord {
  readonly partition: number;
  readonly appendedUs: number;
}

/** Retention moves `start`. The records stay, for the checks. */
interface Partition {
  start: number;
  readonly records: StoredRecord[];
}

export interface LogWeather {
  /** Every member of a group believes that it owns every partition. */
  readonly splitBrain: boolean;
  /** The topic whose broker may lose what it has acknowledged. */
  readonly lossyTopic: string | undefined;
}

/** Kafka as the `Log` contract describes it, at its worst. */
export class SimulatedLog {
  readonly topics = new Map<string, Partition[]>();
  readonly network = new Process("network");
  readonly #groups = new Map<string, Process[]>();

  constructor(
    private readonly scheduler: Scheduler,
    private readonly weather: LogWeather,
  ) {}

  partitionsOf(topic: string): Partition[] {
    const partitions = this.topics.get(topic);
    if (partitions === undefined) throw new MeterlineError("unknownTopic", `There is no topic ${topic}`);
    return partitions;
  }

  /** In the order in which they were appended. */
  recordsOf(topic: string): StoredRecord[] {
    return this.partitionsOf(topic)
      .flatMap(({ records }) => records)
      .sort((a, b) => a.appendedUs - b.appendedUs);
  }

  connect(process: Process, logger: Logger): Log {
    const request = <Result>(label: string, perform: () => Result) =>
      this.scheduler.effect<Result>(process, { kind: "request", label, perform });
    return {
      ensureTopic: async (topic, count) => {
        const partitions = Array.from({ length: count }, () => ({ start: 0, records: [] }));
        if (!this.topics.has(topic)) this.topics.set(topic, partitions);
      },
      settings: async () => [],
      adoptSettings: async () => undefined,
      markAt: async () => undefined,
      describe: (topic) => request(`describe ${topic}`, () => this.#describe(topic)),
      offsetsAt: (topic, timestampMs) =>
        request(`find offsets in ${topic}`, () => {
          const offsetIn = ({ start, records }: Partition) =>
            records.slice(start).find((record) => record.timestampMs >= timestampMs)?.offset ?? records.length;
          return new Map(this.partitionsOf(topic).map(offsetIn).entries());
        }),
      append: (topic, records, partition) =>
        this.scheduler.effect<number | undefined>(process, {
          kind: "commit",
          label: `append ${records.length} to ${topic}`,
          perform: () => this.#receive(topic, records, partition),
        }),
      read: (topic, partition, offset, limit) =>
        request(`read ${topic} ${partition} at ${offset}`, () => this.#read(topic, partition, offset, limit)),
      consume: async (options) => this.#join(process, logger, options),
      deleteGroup: async (group) => void (this.#groups.get(group)?.length === 0 && this.#groups.delete(group)),
      close: async () => undefined,
    };
  }

  #receive(topic: string, records: readonly OutgoingRecord[], partition: number | undefined): number | undefined {
    const { scheduler } = this;
    const end = () => (partition === undefined ? undefined : this.partitionsOf(topic)[partition].records.length);
    if (topic === this.weather.lossyTopic && scheduler.strikes("acknowledged facts lost", 0.2)) return end();
    if (scheduler.strikes("send written in part", 0.03)) {
      this.#write(topic, records.slice(0, scheduler.random.int(0, records.length)), partition);
      throw new InjectedFault();
    }
    if (scheduler.strikes("send delayed past its timeout", 0.04)) {
      const dueStep = scheduler.steps + scheduler.random.int(10, 300);
      void scheduler.effect(this.network, {
        kind: "wait",
        label: `a delayed send reaches ${topic}`,
        ready: () => scheduler.steps >= dueStep || !scheduler.faulty,
        perform: () => this.#write(topic, records, partition),
      });
      throw new InjectedFault();
    }
    if (scheduler.strikes("send repeated", 0.04)) this.#write(topic, records, partition);
    const offset = end();
    this.#write(topic, records, partition);
    return offset;
  }

  #write(topic: string, outgoing: readonly OutgoingRecord[], given: number | undefined): void {
    const partitions = this.partitionsOf(topic);
    const appendedUs = this.scheduler.nowUs;
    for (const { key, value, headers } of outgoing) {
      const partition = given ?? partitionFor(key ?? "", partitions.length);
      const { records } = partitions[partition];
      records.push({
        partition,
        offset: records.length,
        appendedUs,
        timestampMs: Math.floor(appendedUs / 1000),
        key: key === null ? null : Buffer.from(key),
        value: value === null ? null : Buffer.from(value),
        headers,
      });
    }
  }

  #describe(topic: string): TopicDescription {
    const ranges = this.partitionsOf(topic).map(({ start, records }, partition) => ({
      partition,
      start,
      end: records.length,
    }));
    return { id: topic, partitions: ranges };
  }

  #read(topic: string, partition: number, offset: number, limit: number): LogBatch {
    const { start, records: all } = this.partitionsOf(topic)[partition];
    if (offset < start || offset > all.length) throw new MeterlineError("offsetOutOfRange", `No offset ${offset}`);
    const records = all.slice(offset, offset + limit);
    return { partition, records, nextOffset: offset + records.length };
  }

  /** A frozen member loses its partitions, and finds that out only after the batch in hand. */
  #join(process: Process, logger: Logger, options: ConsumeOptions): Consumer {
    const { scheduler } = this;
    const { topic, group } = options;
    const members = this.#groups.get(group) ?? [];
    this.#groups.set(group, members);
    members.push(process);
    const partitions = this.partitionsOf(topic);
    const stopping = new AbortController();
    const { signal } = stopping;
    const owns = (partition: number) => {
      if (partition >= partitions.length || signal.aborted) return false;
      const awake = members.filter((member) => member.alive && !scheduler.isFrozen(member));
      return this.weather.splitBrain || awake[partition % awake.length] === process;
    };
    const until = (label: string, ready: () => boolean) =>
      scheduler.effect(process, { kind: "wait", label: `${group} ${label}`, ready, perform: () => undefined });

    const follow = async (partition: number) => {
      let { offset } = await options.position(partition, this.#describe(topic));
      if (offset < partitions[partition].start) {
        await options.stopped(partition, { code: "offsetOutOfRange", message: `No offset ${offset}` });
        return scheduler.clockOf(process).sleep(3000, signal);
      }
      await options.started?.(partition);
      for (;;) {
        await until(
          `fetches ${partition} at ${offset}`,
          () => !owns(partition) || offset < partitions[partition].records.length,
        );
        if (!owns(partition) || offset < partitions[partition].start) return;
        const shortcut = await options.shortcut?.(partition, offset, signal);
        if (shortcut) {
          await shortcut.handle();
          offset = shortcut.nextOffset;
          continue;
        }
        const take = () => {
          const limit = scheduler.random.chance(0.3) ? scheduler.random.int(1, 5) : batchLimit(options);
          const batch = this.#read(topic, partition, offset, limit);
          offset = batch.nextOffset;
          return batch;
        };
        const hasMore = () => offset < partitions[partition].records.length && scheduler.random.chance(0.5);
        await options.handle(take(), async () => (hasMore() ? take() : undefined));
      }
    };
    const readers = Array.from({ length: MAX_PARTITIONS }, async (_, partition) => {
      while (!signal.aborted) {
        await until(`is given ${partition}`, () => owns(partition) || signal.aborted);
        if (signal.aborted) return;
        await follow(partition).catch((err: unknown) => {
          logger.warn({ err }, "A batch failed and will be read again");
          return scheduler.clockOf(process).sleep(50, signal);
        });
      }
    });
    return {
      assigned: () => [...partitions.keys()].filter(owns),
      async stop() {
        stopping.abort();
        await Promise.all(readers);
        members.splice(members.indexOf(process), 1);
      },
    };
  }
}
