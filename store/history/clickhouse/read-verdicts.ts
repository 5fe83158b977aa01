import { END_OF_TIME_US } from "../../../domain/replay/index.js";
import { grouped } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import type { CustomerSpan, LaneOffsets, RecordPlace } from "../events.js";
import * as inPostgres from "../postgres/read-verdicts.js";
import type { VerdictRow } from "../verdicts.js";
import { atPlaces, before, givenSpans, inRange, inSpans, keyOf } from "./extent.js";
import { wholeClickHouse } from "./progress.js";

/**
 * By lane: before this offset, a live verdict that Postgres lacks is in ClickHouse. Read it after Postgres's verdicts,
 * so that none moves unseen between the two.
 */
export async function movedVerdicts(tx: Sql): Promise<LaneOffsets> {
  const rows = await tx.query<{ position: number }>(
    `select coalesce(position, 0) as position from lanes l
     left join cursors c on c.name = 'copiedVerdicts' and c.lane = l.lane order by l.lane`,
  );
  return rows.map(({ position }) => position);
}

async function withMoved(tx: Sql, kept: readonly VerdictRow[], condition: string): Promise<VerdictRow[]> {
  const moved = await (await wholeClickHouse(tx)).query<VerdictRow>(
    `select lane, offset, 0 as revision, status, code, message from verdicts
     where ${condition} and ${before(await movedVerdicts(tx))} limit 1 by lane, offset`,
  );
  return [...moved, ...kept];
}

export async function verdictsAt(tx: Sql, places: readonly RecordPlace[]): Promise<VerdictRow[]> {
  return places.length === 0 ? [] : withMoved(tx, await inPostgres.verdictsAt(tx, places), atPlaces(places));
}

export async function verdictsBetween(tx: Sql, lane: number, from: number, until: number): Promise<VerdictRow[]> {
  return withMoved(tx, await inPostgres.verdictsBetween(tx, lane, from, until), inRange(lane, "offset", from, until));
}

/** Gives each of these records its rows, in order of revision. */
export async function verdictsOf(
  tx: Sql,
  places: readonly RecordPlace[],
): Promise<(place: RecordPlace) => readonly VerdictRow[]> {
  const byPlace = grouped(await verdictsAt(tx, places), keyOf);
  return (place) => (byPlace.size > 0 && byPlace.get(keyOf(place))) || [];
}

/** Only a customer with unrated events needs ClickHouse, so the others' drafts can be read while it is down. */
export async function countUnrated(tx: Sql, spans: readonly CustomerSpan[]): Promise<number[]> {
  const counts = await inPostgres.countUnrated(tx, spans);
  const since = spans.map((span) => ({ ...span, toUs: END_OF_TIME_US }));
  const hasMoved = await inPostgres.countVerdicts(tx, since, "true", "moved_unrated");
  const wanted = spans.flatMap((span, index) => (hasMoved[index] ? { ...span, index } : []));
  if (wanted.length === 0) return counts;
  const replaced = await inPostgres.countVerdicts(
    tx,
    wanted,
    `v.was_status = 'unrated' and not ${inPostgres.hasOther("<")}`,
  );
  const rows = await (await wholeClickHouse(tx)).query<{ rank: number; count: number }>(
    `select rank, uniqExact(lane, offset) as count from verdicts join ${givenSpans(wanted)} s using customer
     where status = 'unrated' and ${inSpans(wanted)} and ${before(await movedVerdicts(tx))} group by rank`,
  );
  for (const { rank, count } of rows) {
    const { index } = wanted[rank - 1] as (typeof wanted)[number];
    counts[index] = (counts[index] as number) + count - (replaced[rank - 1] as number);
  }
  return counts;
}
