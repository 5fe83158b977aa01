import type { Positions } from "../../domain/replay/index.js";
import type { Sql } from "../../infra/db/database.js";

export interface LaneProgress {
  readonly lane: number;
  readonly topicId: string;
  /** The rater's next offset. No replay passes it. */
  readonly rated: number;
  /** The event sink's. */
  readonly stored: number;
  readonly stopped: boolean;
}

export function readProgress(sql: Sql): Promise<LaneProgress[]> {
  return sql.query<LaneProgress>(
    `select l.lane, l.topic_id as "topicId", l.next_offset as rated, coalesce(c.position, l.first_offset) as stored,
            coalesce(l.stopped, c.stopped) is not null as stopped
     from lanes l left join cursors c on c.name = 'eventSink' and c.lane = l.lane order by l.lane`,
  );
}

/** Before these, every record has a verdict and is in the raw table. */
export function horizonOf(lanes: readonly LaneProgress[]): Positions {
  return Object.fromEntries(lanes.map(({ lane, rated, stored }) => [lane, Math.min(rated, stored)]));
}

/** By lane: the last fact that is stored. */
export async function readStoredSequences(sql: Sql): Promise<number[]> {
  const lanes = await sql.query<{ stored: number }>(
    `select coalesce(position, 0) as stored from lanes l
     left join cursors c on c.name = 'stored' and c.lane = l.lane order by l.lane`,
  );
  return lanes.map(({ stored }) => stored);
}
