import { AccountFault } from "../../domain/pipeline/index.js";
import { isVoid } from "../../domain/replay/index.js";
import type { Sql } from "../../infra/db/database.js";
import { thawing } from "../../store/archive/index.js";
import { type Gathered, Gatherer, usageDecoderOf } from "../../store/events/index.js";
import { archivedForJob, historyIn, horizonOf, readProgress, requireThawed } from "../../store/history/index.js";
import {
  addRewinds,
  advanceRewind,
  endRewind,
  finishRewinding,
  type Rewind,
  standingsBetween,
  unfinishedRewinds,
} from "../../store/replay/index.js";
import { Interrupted, type JobRun } from "./job-run.js";
import { isUnreadable } from "./read-log.js";
import { rebuildSlices, SLICE_RECORDS } from "./rebuild.js";

/** Inside a step: sets each lane's cursor to the least offset that the selected periods need. */
export async function planRewind({ job: { book, request } }: JobRun, tx: Sql): Promise<void> {
  // The topic holds everyone's records, so a job for named customers reads theirs from the raw table.
  if (request.customer !== undefined || isVoid(request)) return;
  requireThawed(await archivedForJob(tx, book));
  const lanes = await readProgress(tx);
  const horizon = horizonOf(lanes);
  const least = await historyIn(tx).events.leastOffsets(book);
  const cursors = lanes.map(({ lane, topicId }) => {
    const untilOffset = horizon[lane] as number;
    return { lane, topicId, nextOffset: Math.min(least.get(lane) ?? Infinity, untilOffset), untilOffset };
  });
  await addRewinds(tx, book, cursors);
}

/** Reads the usage topic in the job's own group. Whatever it cannot give, each account then takes from the raw table. */
export async function rewind(run: JobRun): Promise<void> {
  const { db, log, environment } = run.runtime;
  const cursors = await unfinishedRewinds(db, run.job.book);
  if (cursors.length > 0) {
    const topic = await log.describe(environment.usageTopic);
    const starts = new Map(topic.partitions.map(({ partition, start }) => [partition, start]));
    const gone = cursors.filter(
      ({ lane, topicId, nextOffset }) => topicId !== topic.id || nextOffset < (starts.get(lane) ?? Infinity),
    );
    for (const { lane } of gone) await run.step((tx) => endRewind(tx, run.job.book, lane));
    if (gone.length < cursors.length) await consume(run);
  }
  await run.step(async (tx) => {
    run.forget();
    await finishRewinding(tx, run.job.book);
  });
}

async function consume(run: JobRun): Promise<void> {
  const { db, log, logger, environment } = run.runtime;
  const { book } = run.job;
  const gatherer = new Gatherer(usageDecoderOf(run.runtime), run.batchSize);
  const group = environment.group(`replay-${book}`);
  const finished = new Set<number>();
  let isInterrupted = false;

  async function cursorOf(sql: Sql, lane: number): Promise<Rewind | undefined> {
    const cursor = (await unfinishedRewinds(sql, book)).find((entry) => entry.lane === lane);
    if (cursor === undefined) finished.add(lane);
    return cursor;
  }

  async function apply({ columns, nextOffset }: Gathered): Promise<void> {
    const { lane } = columns;
    await run.step(async (tx) => {
      const cursor = await cursorOf(tx, lane);
      if (cursor === undefined || nextOffset <= cursor.nextOffset) return;
      const endOffset = Math.min(nextOffset, cursor.untilOffset);
      const due = columns.between(cursor.nextOffset, endOffset);
      // A gap may be a transaction's marker, or a record that compaction has removed.
      const hasGap = due.length < endOffset - cursor.nextOffset;
      if (hasGap || [...due.rejections.values()].some((event) => isUnreadable({ event })))
        return endRewind(tx, book, lane);
      const shadows = await run.shadows(tx, "rewinding", [...due.earliest().keys()]);
      const standings = await standingsBetween(tx, lane, cursor.nextOffset, endOffset);
      await rebuildSlices(run, tx, shadows, due.slices(SLICE_RECORDS), standings);
      await advanceRewind(tx, book, lane, endOffset);
    });
  }

  const consumer = await log.consume({
    topic: environment.usageTopic,
    group,
    maxBatchRecords: () => gatherer.batchRecords,
    async position(lane, topic) {
      const cursor = await cursorOf(db, lane);
      if (cursor) return { offset: cursor.nextOffset, topicId: cursor.topicId };
      return { offset: topic.partitions.find(({ partition }) => partition === lane)?.end ?? 0, topicId: topic.id };
    },
    async handle(batch, next) {
      if (isInterrupted || finished.has(batch.partition)) return;
      const gathered = await gatherer.gather(batch, next);
      while (!isInterrupted && !finished.has(batch.partition)) {
        try {
          return await thawing(run.runtime, () => apply(gathered));
        } catch (error) {
          if (error instanceof Interrupted) isInterrupted = true;
          else if (!(error instanceof AccountFault)) throw error;
        }
      }
    },
    stopped: (lane) => run.step((tx) => endRewind(tx, book, lane)),
  });
  try {
    await run.until(async () => {
      if (isInterrupted) throw new Interrupted();
      return (await unfinishedRewinds(db, book)).length === 0;
    });
  } finally {
    await consumer.stop();
    await log.deleteGroup(group).catch((err) => logger.debug({ err, group }, "A replay's group was not deleted"));
  }
}
