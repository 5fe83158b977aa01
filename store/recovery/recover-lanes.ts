import type { Arrival } from "../../domain/pipeline/rate-batch.js";
import { MeterlineError } from "../../domain/values/error.js";
import type { Sql } from "../../infra/db/database.js";
import type { TopicDescription } from "../../infra/log/log.js";
import { advanceCursor, lockCursor } from "../cursors.js";
import { lockLane } from "../lanes.js";
import type { Runtime } from "../runtime.js";
import type { BatchOrigin } from "./consume-lanes.js";
import { type Gap, recordGaps } from "./gaps.js";
import { readHalt } from "./halt.js";
import { type LanePosition, type LaneStop, readPositions, stopOf } from "./lane-positions.js";
import { readRawArrivals } from "./read-raw-arrivals.js";

export interface RecoveryRequest {
  /** By default every lane that has stopped. */
  readonly lane?: number;
  /** The operator's reason for going on without the records that are gone. Without one, nothing is skipped. */
  readonly acceptLoss?: string;
  /** The rater's own commit. */
  rate(batch: { lane: number; arrivals: readonly Arrival[]; nextOffset: number; origin: BatchOrigin }): Promise<void>;
}

export interface Recovery {
  readonly lane: number;
  readonly cause: LaneStop["code"];
  readonly ratedFromRawTable: number;
  /** Recorded if the lane has resumed. If it has not, they are what resuming would skip. */
  readonly gaps: readonly Gap[];
  readonly resumed: boolean;
}

const OFFSETS_PER_BATCH = 5000;

/** It is safe beside running roles, which go on by themselves, and can be run again after an interruption. */
export async function recoverLanes(runtime: Runtime, request: RecoveryRequest): Promise<Recovery[]> {
  const { db, log, environment } = runtime;
  const { halt } = await readHalt(db);
  if (halt) throw new MeterlineError(halt.code, halt.message);
  const all = await readPositions(db);
  const positions = all.filter(({ lane }) => lane === (request.lane ?? lane));
  if (positions.length === 0) throw new MeterlineError("notFound", `There is no lane ${request.lane}`);
  const topic = await log.describe(environment.usageTopic);
  if (topic.partitions.length < all.length) {
    const message = `${environment.usageTopic} has fewer partitions than the ${all.length} lanes. Add partitions, then recover.`;
    throw new MeterlineError("tooFewPartitions", message);
  }
  const recoveries: Recovery[] = [];
  for (const position of positions) {
    const cause = stopOf(position, topic)?.code;
    if (cause === undefined) continue;
    const start = topic.partitions.find(({ partition }) => partition === position.lane)?.start as number;
    const keptFrom = cause === "retentionPassed" ? start : Infinity;
    const ratedFromRawTable = await rateFromRawTable(runtime, request, position, keptFrom);
    const outcome = await db.transaction((tx) => resume(runtime, tx, request, { position, cause, topic, keptFrom }));
    recoveries.push({ lane: position.lane, cause, ratedFromRawTable, ...outcome });
  }
  return recoveries;
}

/** What the event sink copied, the rater has not seen, and Kafka no longer holds. */
async function rateFromRawTable(
  runtime: Runtime,
  { rate }: RecoveryRequest,
  { lane, topicId, baseOffset, raterOffset, sinkOffset }: LanePosition,
  keptFrom: number,
): Promise<number> {
  const end = Math.min(sinkOffset, keptFrom);
  let records = 0;
  for (let offset = raterOffset; offset < end; offset += OFFSETS_PER_BATCH) {
    const nextOffset = Math.min(offset + OFFSETS_PER_BATCH, end);
    const arrivals = await readRawArrivals(runtime, lane, offset, nextOffset);
    await rate({ lane, arrivals, nextOffset, origin: { topicId, baseOffset, offset } });
    records += arrivals.length;
  }
  return records;
}

interface Diagnosis {
  readonly position: LanePosition;
  readonly cause: LaneStop["code"];
  readonly topic: TopicDescription;
  /** The first offset that Kafka still holds under the lane's numbering. Infinity where that numbering is void. */
  readonly keptFrom: number;
}

async function resume(
  { clock }: Runtime,
  tx: Sql,
  { acceptLoss }: RecoveryRequest,
  { position, cause, topic, keptFrom }: Diagnosis,
): Promise<Pick<Recovery, "gaps" | "resumed">> {
  const { lane } = position;
  const { nextOffset: rater, firstOffset, topicId, baseOffset } = await lockLane(tx, lane);
  const { position: sink } = await lockCursor(tx, "eventSink", lane, { position: firstOffset, topicId });
  if (topicId !== position.topicId || baseOffset !== position.baseOffset || rater < Math.min(sink, keptFrom)) {
    throw new MeterlineError("conflict", `Lane ${lane} moved while it was being recovered. Run the command again.`);
  }
  const gaps: Gap[] = [];
  const restarts = keptFrom === Infinity;
  const ratedTo = Math.min(rater, keptFrom);
  if (sink < ratedTo) gaps.push({ lane, fromOffset: sink, toOffset: ratedTo, rated: true, cause });
  if (rater < keptFrom)
    gaps.push({ lane, fromOffset: rater, toOffset: restarts ? null : keptFrom, rated: false, cause });
  if (gaps.length > 0) {
    if (acceptLoss === undefined) return { gaps, resumed: false };
    await recordGaps(tx, gaps, acceptLoss, clock.nowUs());
  }
  // Kafka's offset 0 becomes the lane's next. What a truncated partition still holds is read again, as duplicates.
  const resumeAt = restarts ? rater : keptFrom;
  await tx.query(
    "update lanes set topic_id = $2, base_offset = $3, next_offset = greatest(next_offset, $4), stopped = null where lane = $1",
    [lane, topic.id, restarts ? resumeAt : baseOffset, resumeAt],
  );
  await advanceCursor(tx, "eventSink", lane, resumeAt);
  await tx.query("update cursors set topic_id = $2, stopped = null where name = 'eventSink' and lane = $1", [
    lane,
    topic.id,
  ]);
  return { gaps, resumed: true };
}
