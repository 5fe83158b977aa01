import type { Sql } from "../../infra/db/database.js";
import { selectRows } from "../../infra/db/rows.js";

export interface Publishing {
  readonly lane: number;
  readonly epoch: number;
  readonly partition: number;
  published: number;
}

export function unpublishedLanes(db: Sql, lanes: readonly number[]): Promise<{ lane: number; last: number }[]> {
  return db.query(
    `select l.lane, l.last_sequence as last from lanes l left join cursors c on c.name = 'published' and c.lane = l.lane
     where l.lane = any($1::int[]) and l.last_sequence > coalesce(c.position, 0)`,
    [lanes],
  );
}

/** A lane's facts partition is chosen once, so that its facts stay in order when partitions are added. */
export async function readPublishing(db: Sql, lane: number, partitions: number): Promise<Publishing> {
  await db.query(
    "update lanes set facts_partition = lane % $2 where lane = $1 and coalesce(facts_partition, $2) >= $2",
    [lane, partitions],
  );
  const [state] = await db.query<Publishing>(
    `select l.lane, (select epoch from environment), l.facts_partition as partition, coalesce(c.position, 0) as published
     from lanes l left join cursors c on c.name = 'published' and c.lane = l.lane where l.lane = $1`,
    [lane],
  );
  return state as Publishing;
}

/** A cursor never moves back, nor past what this database has issued: it may have been restored since the facts were sent. */
export async function notePublished(db: Sql, states: readonly Publishing[]): Promise<void> {
  const given = selectRows(states, {
    lane: ["int", ({ lane }) => lane],
    epoch: ["int", ({ epoch }) => epoch],
    published: ["bigint", ({ published }) => published],
  });
  await db.query(
    `insert into cursors (name, lane, position)
     select 'published', lane, published from (${given.sql}) given join lanes using (lane) join environment using (epoch)
     where published <= last_sequence order by lane
     on conflict (name, lane) do update set position = excluded.position where cursors.position < excluded.position`,
    given.params,
  );
}
