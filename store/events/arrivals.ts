import type { Arrival } from "../../domain/pipeline/index.js";
import { LATEST_US } from "../../domain/values/index.js";
import { createUsageDecoder, type UsageDecoder } from "../../infra/codecs/usage-decoder.js";
import type { LogBatch } from "../../infra/log/log.js";
import type { Facilities } from "../needs.js";
import { customerNames } from "./customer-names.js";

/** It names each customer as this environment's accounts are named. */
export function usageDecoderOf({ registry, db }: Pick<Facilities, "registry" | "db">): UsageDecoder {
  return createUsageDecoder(registry, () => customerNames(db));
}

/** Step 1 for a batch of the usage topic. A producer may stamp a record with any time, so arrivals are kept in range. */
export async function arrivalsOf(decoder: UsageDecoder, { partition, records }: LogBatch): Promise<Arrival[]> {
  const events = await decoder.decode(records);
  return records.map(({ offset, timestampMs }, index) => ({
    lane: partition,
    offset,
    arrivedUs: Math.min(Math.max(timestampMs * 1000, 0), LATEST_US),
    event: events[index] as Arrival["event"],
  }));
}

/** Only this many decoded events are alive at once, which keeps garbage collection cheap. */
const DECODE_SLICE = 250;

export function* slicesOf(batch: LogBatch): Generator<LogBatch> {
  for (let start = 0; start < batch.records.length; start += DECODE_SLICE)
    yield { ...batch, records: batch.records.slice(start, start + DECODE_SLICE) };
}
