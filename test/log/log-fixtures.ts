import { randomBytes } from "node:crypto";
import { pino } from "pino";
import { expect } from "vitest";

export const logger = pino({ level: process.env.LOG_LEVEL ?? "silent" });

export const uniqueName = () => `log-test-${randomBytes(6).toString("hex")}`;

export const until = (probe) => expect.poll(probe, { interval: 10, timeout: 30_000 });

export const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);

/** Records whose values count up. */
export const numbered = (from, to) => range(from, to).map((n) => ({ key: `key-${n}`, value: String(n) }));

export const numbersIn = (records) => records.map((record) => Number(record.value));

export async function newTopic(log, partitions = 1) {
  const topic = uniqueName();
  await log.ensureTopic(topic, partitions);
  return topic;
}

/** A consumer that stores its positions in a map, as a service would in Postgres, and notes all that it is told. */
export async function startReader(log, topic, { stored = new Map(), before, ...options } = {}) {
  const seen = { stored, batches: [], stops: [], starts: [], group: options.group ?? uniqueName() };
  const consumer = await log.consume({
    topic,
    group: seen.group,
    maxBatchRecords: 1000,
    async position(partition, now) {
      if (!stored.has(partition)) stored.set(partition, { offset: now.partitions[partition].start, topicId: now.id });
      return stored.get(partition);
    },
    async handle(batch) {
      await before?.(batch);
      seen.batches.push(batch);
      stored.set(batch.partition, { ...stored.get(batch.partition), offset: batch.nextOffset });
    },
    stopped: async (partition, { code }) => void seen.stops.push({ partition, code }),
    started: async (partition) => void seen.starts.push(partition),
    ...options,
  });
  const numbers = (partition) =>
    numbersIn(
      seen.batches.filter((b) => partition === undefined || b.partition === partition).flatMap((b) => b.records),
    );
  return { ...seen, consumer, numbers };
}
