import { formatInstant } from "../../domain/values/instant.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import type { LaneStop } from "./lane-positions.js";

/** Offsets of a lane that have no raw event. */
export interface Gap {
  readonly lane: number;
  readonly fromOffset: number;
  /** The first offset after the gap. Null where a topic was lost, and with it the number of its unread records. */
  readonly toOffset: number | null;
  /** The rater had passed them, so they are billed, and only their raw copy is missing. */
  readonly rated: boolean;
  readonly cause: LaneStop["code"];
}

export interface AcceptedGap extends Gap {
  readonly reason: string;
  readonly acceptedAt: string;
}

export async function recordGaps(tx: Sql, gaps: readonly Gap[], reason: string, nowUs: number): Promise<void> {
  await insertRows(tx, "lane_gaps", gaps, {
    lane: ["int", (gap) => gap.lane],
    from_offset: ["bigint", (gap) => gap.fromOffset],
    to_offset: ["bigint", (gap) => gap.toOffset],
    rated: ["boolean", (gap) => gap.rated],
    cause: ["text", (gap) => gap.cause],
    reason: ["text", () => reason],
    created_at: ["timestamptz", () => formatInstant(nowUs)],
  });
}

export async function listGaps(sql: Sql): Promise<AcceptedGap[]> {
  const rows = await sql.query<Gap & { reason: string; createdUs: number }>(
    `select lane, from_offset as "fromOffset", to_offset as "toOffset", rated, cause, reason, created_at as "createdUs"
     from lane_gaps order by id`,
  );
  return rows.map(({ createdUs, ...gap }) => ({ ...gap, acceptedAt: formatInstant(createdUs) }));
}
