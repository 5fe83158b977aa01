import { randomInt } from "node:crypto";
import { MeterlineError } from "../../../domain/values/error.js";
import type { OutgoingRecord } from "../log.js";
import { partitionFor } from "../partition-for.js";

/** Far above a broker's default limit, and below the size at which it hangs up without an answer. */
const MAX_VALUE_BYTES = 16 * 1024 * 1024;

/** Splits one append by partition, keeping order. Its records without a key stay together, as Java's do. */
export function routeRecords(
  topic: string,
  partitions: number,
  records: readonly OutgoingRecord[],
  partition: number | undefined,
): ReadonlyMap<number, readonly OutgoingRecord[]> {
  if (records.some(({ value }) => value !== null && Buffer.byteLength(value) > MAX_VALUE_BYTES)) {
    throw new MeterlineError("recordTooLarge", `A record for ${topic} is larger than ${MAX_VALUE_BYTES} bytes`);
  }
  if (partition !== undefined) {
    if (Number.isInteger(partition) && partition >= 0 && partition < partitions) return new Map([[partition, records]]);
    throw new MeterlineError("unknownPartition", `Topic ${topic} has no partition ${partition}`);
  }
  const keyless = randomInt(partitions);
  const routed = new Map<number, OutgoingRecord[]>();
  for (const record of records) {
    const target = record.key === null ? keyless : partitionFor(record.key, partitions);
    const list = routed.get(target);
    if (list === undefined) routed.set(target, [record]);
    else list.push(record);
  }
  return routed;
}
