import type { ConsumeOptions, Consumer, Log, LogBatch, NextBatch } from "../../../infra/log/log.js";
import { mapNext } from "../../../infra/log/map-next.js";
import { PartitionHolder } from "../../../store/lanes/index.js";
import {
  addFatalRecord,
  type FatalRecords,
  MAX_BATCH_RECORDS,
  readFatalRecords,
  withFatalRecords,
} from "../../../store/pipeline/index.js";
import type { Runtime } from "../../runtime/index.js";
import { boundedParts } from "./batch-parts.js";
import { handleOnProbation } from "./probation.js";
import { TRIED_ROLES, type Trial } from "./trial.js";
import { TrialProcess } from "./trial-process.js";

/** What the last holder of a partition may have had in hand when it died. */
interface Suspects {
  readonly beforeOffset: number;
  records: number;
}

/**
 * The log for a role that reads producers' records. Where a partition's last reader did not stop in good order, what
 * it may have had in hand is first tried in another process. So a record ends the server once at most, and no record
 * is blamed for a kill or an outage.
 */
export function guardedLog(runtime: Runtime, role: string): Log {
  const { log, db } = runtime;
  const tried = TRIED_ROLES.find((name) => name === role);
  if (tried === undefined && role !== "replay") return log;
  const guarded: Partial<Log> = { consume: (options) => consume(runtime, options, tried) };
  if (role === "replay") {
    guarded.read = async (topic, partition, offset, limit) =>
      withFatalRecords(await log.read(topic, partition, offset, limit), await readFatalRecords(db, topic, partition));
  }
  return new Proxy(log, { get: (_, name: keyof Log) => guarded[name] ?? log[name]?.bind(log) });
}

async function consume(runtime: Runtime, options: ConsumeOptions, role: Trial["role"] | undefined): Promise<Consumer> {
  const { log, db, logger } = runtime;
  const { topic, group } = options;
  const holder = new PartitionHolder(db, topic, group);
  const trials = new TrialProcess(runtime);
  const fatal = new Map<number, FatalRecords>();
  const suspects = new Map<number, Suspects>();

  async function learnFatalRecords(partition: number): Promise<void> {
    fatal.set(partition, await readFatalRecords(db, topic, partition));
  }

  async function acquit(partition: number): Promise<void> {
    await holder.takeOver(partition);
    suspects.delete(partition);
  }

  async function handlePart(part: LogBatch, next: NextBatch): Promise<void> {
    const { partition } = part;
    const left = suspects.get(partition);
    // Another role may have found the record meanwhile.
    if (left) await learnFatalRecords(partition);
    const batch = withFatalRecords(part, fatal.get(partition) as FatalRecords);
    if (left === undefined || role === undefined) return options.handle(batch, next);
    await handleOnProbation(batch, {
      attempt: (some) => trials.run({ role, topic, batch: some }),
      handle: (some) => options.handle(some),
      async setAside(record, reason) {
        await addFatalRecord(db, topic, partition, record, reason);
        logger.error({ topic, partition, offset: record.offset, code: "fatal" }, reason);
      },
    });
    left.records -= batch.records.length;
    if (left.records <= 0 || batch.nextOffset >= left.beforeOffset) await acquit(partition);
  }

  const consumer = await log.consume({
    ...options,
    async position(partition, description) {
      const position = await options.position(partition, description);
      await learnFatalRecords(partition);
      suspects.delete(partition);
      if (role === undefined || (await holder.hold(partition))) return position;
      const end = description.partitions.find((range) => range.partition === partition)?.end ?? 0;
      if (position.offset < end) suspects.set(partition, { beforeOffset: end, records: MAX_BATCH_RECORDS });
      else await acquit(partition);
      return position;
    },
    async handle(batch, next) {
      const { partition } = batch;
      const parts = boundedParts(batch);
      async function nextPart(): Promise<LogBatch | undefined> {
        const further = parts.length === 0 ? await next?.() : undefined;
        if (further) parts.push(...boundedParts(further));
        return parts.shift();
      }
      const guarded = mapNext(nextPart, (part) => withFatalRecords(part, fatal.get(partition) as FatalRecords));
      for (let part = parts.shift(); part; part = parts.shift()) await handlePart(part, guarded);
    },
    shortcut: async (partition, offset, signal) =>
      suspects.has(partition) ? undefined : options.shortcut?.(partition, offset, signal),
  });
  return {
    assigned: () => consumer.assigned(),
    async stop(): Promise<void> {
      trials.close();
      await consumer.stop();
      // Rows that stay cost the next reader only a trial.
      await holder.release().catch((err: unknown) => logger.debug({ err }, "The partitions were not released"));
    },
  };
}
