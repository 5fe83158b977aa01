import type { PartitionRange } from "../../infra/log/log.js";
import { thawing } from "../archive/index.js";
import { arrivalsOf, usageDecoderOf } from "../events/index.js";
import { historyIn } from "../history/index.js";
import type { Facilities } from "../needs.js";

/**
 * The offset from which a partition that was cut holds records that the raw table lacks. Reading it all again would
 * bill twice what a dedup window has forgotten.
 */
export async function findCut(runtime: Facilities, { partition, start, end }: PartitionRange): Promise<number> {
  const { db, log, environment } = runtime;
  const settings = await log.settings(environment.usageTopic);
  // Only the broker's time tells a record from a copy sent after the cut. Without it, there is no dedup window.
  if (settings.some(({ name, value }) => name === "message.timestamp.type" && value !== "LogAppendTime")) return start;
  const decoder = usageDecoderOf(runtime);
  let [low, high] = [start, end];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const [arrival] = await arrivalsOf(decoder, await log.read(environment.usageTopic, partition, middle, 1));
    if (arrival && (await thawing(runtime, () => historyIn(db).events.has(arrival)))) low = arrival.offset + 1;
    else high = middle;
  }
  return low;
}
