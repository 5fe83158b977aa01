import { sql } from "kysely";
import type { Verdict } from "../../domain/events/index.js";
import { formatOptionalInstant, invariant } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import { later, type Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import type { Mark, TopicDescription } from "../../infra/log/log.js";
import { partitionFor } from "../../infra/log/partition-for.js";
import { HALT_COLUMNS, type HaltColumns, unlessHalted } from "../recovery/index.js";

/** One partition of the usage topic, as the rater has it. */
export interface Lane {
  readonly lane: number;
  readonly topicId: string;
  /** What is added to the offsets of that topic. */
  readonly baseOffset: number;
  readonly firstOffset: number;
  readonly nextOffset: number;
  readonly lastSequence: number;
  readonly epoch: number;
  readonly environmentId: string;
  readonly instanceId: string;
}

const LANE_COLUMNS = `lane, topic_id as "topicId", first_offset as "firstOffset", next_offset as "nextOffset",
    last_sequence as "lastSequence", epoch, e.id as "environmentId", instance_id as "instanceId",
    base_offset as "baseOffset"`;
const FROM_LANE = "from lanes cross join environment e where lane = $1";

/** Adds a lane for each partition that has none. It begins at the first record that the partition holds now. */
export async function ensureLanes(db: Sql, topic: TopicDescription): Promise<void> {
  await insertRows(
    db,
    "lanes",
    topic.partitions.toSorted((a, b) => a.partition - b.partition),
    {
      lane: ["int", ({ partition }) => partition],
      topic_id: ["text", () => topic.id],
      first_offset: ["bigint", ({ start }) => start],
      next_offset: ["bigint", ({ start }) => start],
    },
    "where not exists (select from lanes l where l.lane = given.lane) on conflict do nothing",
  );
}

/** Waits for any batch in hand, whose commit may have been sent by a worker that has since died. Throws in a halt. */
export async function lockLane(tx: Sql, lane: number): Promise<Lane> {
  const [row] = await tx.query<Lane & HaltColumns>(
    `select ${LANE_COLUMNS}, ${HALT_COLUMNS} ${FROM_LANE} for no key update of lanes`,
    [lane],
  );
  invariant(row, `lane ${lane} exists`);
  return unlessHalted<Lane>(row);
}

export interface RatedBatch {
  readonly nextOffset: number;
  readonly mark?: Mark;
  readonly lastArrivalUs: number | null;
  readonly records: number;
  readonly notRated: readonly Verdict[];
  readonly elapsedUs: number;
}

/** Under the lane's lock. The counters feed the metrics, which so count each record once whichever worker rated it. */
export async function advanceLane(tx: Sql, lane: number, batch: RatedBatch): Promise<void> {
  const counts = { rated: batch.records - batch.notRated.length, unrated: 0, duplicate: 0, rejected: 0 };
  for (const { status } of batch.notRated) counts[status] += 1;
  await later(tx).query(
    `update lanes set next_offset = $2, last_arrival = coalesce($3, last_arrival),
       rated_records = rated_records + $4, unrated_records = unrated_records + $5,
       duplicate_records = duplicate_records + $6, rejected_records = rejected_records + $7,
       batches = batches + 1, batch_us = batch_us + $8, mark = coalesce($9::text::jsonb, mark)
     where lane = $1`,
    [
      lane,
      batch.nextOffset,
      formatOptionalInstant(batch.lastArrivalUs),
      counts.rated,
      counts.unrated,
      counts.duplicate,
      counts.rejected,
      // The clock may be set back.
      Math.max(Math.round(batch.elapsedUs), 0),
      JSON.stringify(batch.mark) ?? null,
    ],
  );
}

export async function readLane(db: Sql, lane: number): Promise<Lane> {
  const [row] = await db.query<Lane>(`select ${LANE_COLUMNS} ${FROM_LANE}`, [lane]);
  invariant(row, `lane ${lane} exists`);
  return row;
}

export async function laneCount(db: Sql): Promise<number> {
  const count = await storedLaneCount(db);
  invariant(count > 0, "the environment has been prepared");
  return count;
}

export async function storedLaneCount(db: Sql): Promise<number> {
  const lanes = builder(db)
    .selectFrom("lanes")
    .select(({ fn }) => fn.countAll<number>().as("count"));
  return (await lanes.executeTakeFirstOrThrow()).count;
}

/** When the last rated record arrived, on the one of these lanes that is furthest behind. */
export async function leastArrivalUs(db: Sql, lanes: readonly number[]): Promise<number | null> {
  const least = builder(db)
    .selectFrom("lanes")
    .select(sql<number | null>`min(coalesce(last_arrival, 'epoch'))`.as("us"));
  return (await least.where("lane", "=", anyOf(lanes)).executeTakeFirstOrThrow()).us;
}

/** Where a customer's events go by default. Any lane would be correct; this one meets the least contention. */
export async function homeLane(db: Sql, customer: string): Promise<number> {
  return partitionFor(customer, await laneCount(db));
}

/** Null says that the lane is being read again. */
export async function markLaneStopped(db: Sql, lane: number, reason: string | null): Promise<void> {
  const update = builder(db).updateTable("lanes").set({ stopped: reason }).where("lane", "=", lane);
  await update.where("stopped", "is distinct from", reason).execute();
}
