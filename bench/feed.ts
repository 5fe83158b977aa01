import { openKafkaLog } from "../infra/log/kafka/kafka-log.js";
import type { Log, OutgoingRecord } from "../infra/log/log.js";
import { createLogger } from "../infra/logger.js";
import type { Bench } from "./scenario.js";

const PARTITIONS = 4;
const SEND_SIZE = 5000;

export async function withLog<Result>(bench: Bench, use: (log: Log) => Promise<Result>): Promise<Result> {
  const log = await openKafkaLog({ brokers: [bench.kafkaBroker] }, createLogger("error"));
  return use(log).finally(() => log.close());
}

/** Appends events as JSON, keyed by customer, creating the topic if need be. */
export async function feed(log: Log, topic: string, events: Iterable<{ readonly customer: string }>): Promise<void> {
  await log.ensureTopic(topic, PARTITIONS);
  let records: OutgoingRecord[] = [];
  for (const event of events) {
    if (records.push({ key: event.customer, value: JSON.stringify(event) }) < SEND_SIZE) continue;
    await log.append(topic, records);
    records = [];
  }
  await log.append(topic, records);
}
