import type { Logger } from "pino";
import type { UsageEvent } from "../../domain/events/event.js";
import { Rejection } from "../../domain/events/verdict.js";
import type { Source } from "../../domain/sources/source.js";
import { unmappableEnvelope } from "../../domain/sources/unmappable.js";
import { MeterlineError } from "../../domain/values/error.js";
import { createUsageEncoder } from "../../infra/codecs/usage-encoder.js";
import type { Consumer, LogBatch, OutgoingRecord } from "../../infra/log/log.js";
import type { Runtime } from "../../store/runtime.js";
import { createBatchMapper } from "./batch-mapper.js";
import { firstOffset } from "./first-offset.js";
import { SourcePositions } from "./source-positions.js";

const MAX_BATCH_RECORDS = 2000;
const TOPIC_RECHECK_MS = 1000;

/** Copies a source to the usage topic, at least once, until the signal aborts. It outlasts every outage. */
export async function readSource(runtime: Runtime, name: string, source: Source, signal: AbortSignal): Promise<void> {
  const logger = runtime.logger.child({ source: name, topic: source.topic });
  const { usageTopic, factsTopic } = runtime.environment;
  if (source.topic === usageTopic || source.topic === factsTopic) {
    logger.error("This source is not read: Meterline's own topic would feed itself without end");
    return;
  }
  let lastFault: unknown;
  while (!signal.aborted) {
    try {
      await runtime.log.describe(source.topic);
      const consumer = await consume(runtime, name, source, logger);
      if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
      return await consumer.stop();
    } catch (err) {
      const fault = err instanceof MeterlineError ? err.code : "other";
      if (fault !== lastFault) logger.warn(fault === "unknownTopic" ? {} : { err }, "Waiting for the source's topic");
      lastFault = fault;
      await runtime.clock.sleep(TOPIC_RECHECK_MS, signal);
    }
  }
}

function consume(runtime: Runtime, name: string, source: Source, logger: Logger): Promise<Consumer> {
  const { log, registry, environment } = runtime;
  const positions = new SourcePositions(runtime.db, name, source.topic);
  const mapBatch = createBatchMapper(source, registry);
  const encoder = createUsageEncoder(registry, environment.usageTopic);

  async function handle(batch: LogBatch): Promise<void> {
    const events: UsageEvent[] = [];
    const envelopes: OutgoingRecord[] = [];
    for (const { origin, result } of await mapBatch(batch, runtime.clock.nowUs())) {
      if (result instanceof Rejection) {
        const value = JSON.stringify(unmappableEnvelope(name, origin, result.message));
        envelopes.push({ key: result.identity.customer ?? null, value });
      } else if (result) {
        events.push(result);
      }
    }
    await log.append(environment.usageTopic, [...(await encoder.encode(events)), ...envelopes]);
    await positions.advance(batch.partition, batch.nextOffset);
  }

  return log.consume({
    topic: source.topic,
    // Members of a group must agree on the topic, which they may not while a change of catalog spreads.
    group: environment.group(`ingest.${name}.${source.topic}`),
    maxBatchRecords: MAX_BATCH_RECORDS,
    position: (partition, topic) =>
      positions.load(partition, async () => ({
        offset: await firstOffset(log, source, topic, partition),
        topicId: topic.id,
      })),
    handle,
    async stopped(partition: number, { code }): Promise<void> {
      logger.error(
        { partition, code },
        "The source has stopped. Rename it in the catalog to read the topic as it is now",
      );
      await positions.markStopped(partition, true);
    },
    started: (partition) => positions.markStopped(partition, false),
  });
}
