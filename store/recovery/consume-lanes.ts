import { MeterlineError } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { ConsumeOptions, Consumer, LogBatch, NextBatch } from "../../infra/log/log.js";
import { mapNext } from "../../infra/log/map-next.js";
import { ensureLanes, type Lane, readLane } from "../lanes/index.js";
import type { Needs } from "../needs.js";
import { COMPACTED } from "./lane-positions.js";

/** Where a batch begins, and how the lane numbered its records when the reader took its position. */
export interface BatchOrigin extends Pick<Lane, "topicId" | "baseOffset"> {
  readonly offset: number;
}

export interface LaneReader extends Omit<ConsumeOptions, "topic" | "handle"> {
  handle(batch: LogBatch, origin: BatchOrigin, next: NextBatch): Promise<void>;
}

/** Reads the usage topic, adding a lane for each new partition. Each batch comes with what `checkOrigin` needs. */
export function consumeLanes(
  { db, log, environment }: Needs<"db" | "environment" | "log">,
  reader: LaneReader,
): Promise<Consumer> {
  const origins = new Map<number, BatchOrigin>();
  return log.consume({
    ...reader,
    topic: environment.usageTopic,
    async position(lane, topic) {
      await ensureLanes(db, topic);
      const { topicId, baseOffset } = await readLane(db, lane);
      const position = await reader.position(lane, topic);
      origins.set(lane, { topicId, baseOffset, offset: position.offset });
      return position;
    },
    async handle(first, next) {
      const origin = origins.get(first.partition) as BatchOrigin;
      let offset = first.nextOffset;
      async function checked(batch: LogBatch): Promise<LogBatch> {
        if (batch.compactedTo !== undefined) await refuseHoles(db, batch.partition, batch.compactedTo);
        offset = batch.nextOffset;
        return batch;
      }
      await reader.handle(await checked(first), origin, mapNext(next, checked));
      origins.set(first.partition, { ...origin, offset });
    },
    async shortcut(lane, offset, signal) {
      const shortcut = await reader.shortcut?.(lane, offset, signal);
      if (shortcut) origins.set(lane, { ...(origins.get(lane) as BatchOrigin), offset: shortcut.nextOffset });
      return shortcut;
    },
  });
}

async function refuseHoles(db: Sql, lane: number, compactedTo: number): Promise<void> {
  const update = builder(db).updateTable("lanes").set({ compacted: true }).where("lane", "=", lane);
  const refused = await update.where("holes_accepted_to", "<", compactedTo).returning("lane").execute();
  if (refused.length > 0) throw new MeterlineError("unreadableBatch", COMPACTED);
}

/**
 * Under the reader's lock. A batch that begins after the stored offset would skip what a restore or a failover took
 * back, and one from a topic that has since been replaced would take the offsets of the new topic's records.
 */
export function checkOrigin(origin: BatchOrigin, lane: Lane, storedOffset: number): void {
  if (origin.topicId !== lane.topicId || origin.baseOffset !== lane.baseOffset) {
    throw new MeterlineError("staleBatch", `Lane ${lane.lane} was recovered after this batch was read`);
  }
  if (origin.offset > storedOffset) {
    const message = `The stored offset of lane ${lane.lane} has gone back from ${origin.offset} to ${storedOffset}`;
    throw new MeterlineError("staleBatch", message);
  }
}
