import { type Nullable, type SelectQueryBuilder, sql } from "kysely";
import { builder, type Tables } from "../../infra/db/builder.js";
import { later, type Sql } from "../../infra/db/database.js";
import type { Mark } from "../../infra/log/log.js";
import { HALT_COLUMNS, type HaltColumns, unlessHalted } from "../recovery/index.js";

/**
 * `eventSink` and `factSink` are next offsets, in a partition of the usage and the facts topic. `published` and
 * `stored` are the last sequence of a lane that is on the facts topic, and in history. Those that start with
 * `copied` are how far ClickHouse has acknowledged a lane's events, facts and verdicts, and the number of other inserts.
 */
export type CursorName =
  | "eventSink"
  | "factSink"
  | "published"
  | "stored"
  | "copiedEvents"
  | "copiedFacts"
  | "copiedVerdicts"
  | "copiedOthers";

export interface Cursor {
  readonly position: number;
  readonly topicId: string | null;
}

/** Locks a cursor until the transaction ends, creating it at `initial` if it is new. Throws in a halt. */
export async function lockCursor(tx: Sql, name: CursorName, lane: number, initial: Cursor = START): Promise<Cursor> {
  const [row] = await tx.query<Cursor & HaltColumns>(
    `insert into cursors (name, lane, position, topic_id) values ($1, $2, $3, $4)
     on conflict (name, lane) do update set position = cursors.position
     returning position, topic_id as "topicId", ${HALT_COLUMNS}`,
    [name, lane, initial.position, initial.topicId],
  );
  return unlessHalted<Cursor>(row as Cursor & HaltColumns);
}

const START: Cursor = { position: 0, topicId: null };

/** It never moves back, so a worker that wakes from a pause cannot undo another's progress. */
export async function advanceCursor(
  db: Sql,
  name: CursorName,
  lane: number,
  position: number,
  mark?: Mark,
): Promise<void> {
  await later(db).query(
    `insert into cursors (name, lane, position, mark) values ($1, $2, $3, $4::text::jsonb)
     on conflict (name, lane) do update set position = excluded.position, mark = excluded.mark
     where cursors.position < excluded.position`,
    [name, lane, position, JSON.stringify(mark) ?? null],
  );
}

/** The lanes on which the fact sink is behind: the last sequence that it has stored, and the last that was issued. */
export function readUnstored(db: Sql): Promise<{ lane: number; stored: number; last: number }[]> {
  const stored = sql<number>`coalesce(c.position, 0)`;
  const behind = lanesWith(db, "stored").where("l.last_sequence", ">", stored);
  return behind.select(["l.lane", stored.as("stored"), "l.last_sequence as last"]).execute();
}

type LanesWithCursor = Tables & { l: Tables["lanes"]; c: Nullable<Tables["cursors"]> };

/** Each lane as `l`, with this cursor as `c` if it has one yet. */
export function lanesWith(db: Sql, name: CursorName): SelectQueryBuilder<LanesWithCursor, "l" | "c", object> {
  const lanes = builder(db).selectFrom("lanes as l");
  return lanes.leftJoin("cursors as c", (join) => join.on("c.name", "=", name).onRef("c.lane", "=", "l.lane"));
}

export async function resetCursor(
  db: Sql,
  name: CursorName,
  lane: number,
  { position, topicId }: Cursor,
): Promise<void> {
  const cursor = builder(db).updateTable("cursors").where("name", "=", name).where("lane", "=", lane);
  await cursor.set({ position, topic_id: topicId }).execute();
}

export async function markCursorStopped(db: Sql, name: CursorName, lane: number, reason: string | null): Promise<void> {
  const cursor = builder(db).updateTable("cursors").where("name", "=", name).where("lane", "=", lane);
  await cursor.set({ stopped: reason }).where("stopped", "is distinct from", reason).execute();
}

export async function clearStops(db: Sql, name: CursorName): Promise<void> {
  await builder(db).updateTable("cursors").set({ stopped: null }).where("name", "=", name).execute();
}

export function findStop(db: Sql, name: CursorName): Promise<{ lane: number; stopped: string | null } | undefined> {
  const cursors = builder(db).selectFrom("cursors").select(["lane", "stopped"]).where("name", "=", name);
  return cursors.where("stopped", "is not", null).executeTakeFirst();
}
