import { statusOfReason } from "../../../domain/events/index.js";
import type { Sql } from "../../../infra/db/database.js";
import type { EventFilter, RecordPlace } from "../events.js";
import { windowOf } from "./audit-conditions.js";
import { offsetsWithin } from "./event-offsets.js";

/** A condition on `usage_events` that an index serves. */
export interface Slice {
  readonly where: string;
  readonly params: readonly unknown[];
}

/** Where a list goes on from. One that goes back keeps to the lane that its filter names. */
export interface Walk {
  readonly past: RecordPlace;
  readonly isBack: boolean;
}

const GROWTH = 4;
const MAX_VERDICTS = 4000;

/**
 * No index orders all the raw events, so one `order by … limit` would sort millions of rows for every page. These
 * slices, in order, cover every match past the position, and the first is about as large as the rows `wanted`.
 */
export function slicesFor(
  sql: Sql,
  filter: EventFilter,
  walk: Walk,
  wanted: number,
): Iterable<Slice> | AsyncIterable<Slice> {
  const { customer, id, reason, offset, fromUs, toUs } = filter;
  const status = reason === undefined ? filter.status : statusOfReason(reason);
  const whole = {
    where: walk.isBack ? `partition = $1 and "offset" < $2` : `(partition, "offset") > ($1::smallint, $2::bigint)`,
    params: [walk.past.lane, walk.past.offset],
  };
  if (id !== undefined) return [whole];
  const hasVerdictRow = status !== undefined && status !== "rated" && status !== "pending";
  if (hasVerdictRow && offset === undefined) return verdictSlices(sql, { ...filter, status }, walk, wanted);
  // The planner takes any status or property for a rare one, and would sort all of the customer's rows to find it.
  const isPlain = [status, fromUs, toUs, filter.where].every((given) => given === undefined);
  return customer !== undefined && isPlain ? [whole] : offsetSlices(sql, filter, walk, wanted);
}

/** Records that have had the status. Whether they still have it is for the view to say. */
async function* verdictSlices(
  sql: Sql,
  filter: EventFilter,
  { past, isBack }: Walk,
  wanted: number,
): AsyncGenerator<Slice> {
  let last: RecordPlace | undefined = past;
  const beyond = isBack ? `lane = $2 and "offset" < $3` : `(lane, "offset") > ($2::int, $3::bigint)`;
  for (let limit = wanted; last !== undefined; limit = Math.min(limit * GROWTH, MAX_VERDICTS)) {
    const rows: RecordPlace[] = await sql.query<RecordPlace>(
      `select lane, "offset" from verdicts
       where status = $1 and ${beyond} and ($4::int is null or lane = $4)
         and ($5::text is null or customer = $5) and ($6::text is null or type = $6) and ($10::text is null or code = $10)
         and event_time >= $8::text::timestamptz and event_time < $9::text::timestamptz
       order by lane, "offset" ${isBack ? "desc" : "asc"} limit $7`,
      [
        filter.status,
        last.lane,
        last.offset,
        filter.partition ?? null,
        filter.customer ?? null,
        filter.type ?? null,
        limit,
        ...windowOf({ from: filter.fromUs, to: filter.toUs }),
        filter.reason ?? null,
      ],
    );
    for (const lane of new Set(rows.map((row) => row.lane))) {
      const offsets = rows.filter((row) => row.lane === lane).map((row) => row.offset);
      yield { where: `partition = $1 and "offset" = any($2::bigint[])`, params: [lane, offsets] };
    }
    last = rows[limit - 1];
  }
}

/** Ranges of offsets, which either index finds. They grow, so that a rare match takes few queries. */
async function* offsetSlices(
  sql: Sql,
  filter: EventFilter,
  { past, isBack }: Walk,
  wanted: number,
): AsyncGenerator<Slice> {
  const timed = filter.fromUs !== undefined || filter.toUs !== undefined;
  const bounds = `join (select lane, min(first_offset) as first, max(last_offset) + 1 as until
    from (${offsetsWithin("$3::text::timestamptz", "$4::text::timestamptz")}) stretches group by lane) b on b.lane = l.lane`;
  const lanes = await sql.query<{ lane: number; first: number; rated: number; stored: number }>(
    `select l.lane, ${timed ? "b.first, b.until" : "l.first_offset as first, c.position"} as stored, l.next_offset as rated
     from lanes l join cursors c on c.name = 'eventSink' and c.lane = l.lane ${timed ? bounds : ""}
     where l.lane >= $1 and ($2::int is null or l.lane = $2) order by l.lane`,
    [past.lane, filter.partition ?? null, ...(timed ? windowOf({ from: filter.fromUs, to: filter.toUs }) : [])],
  );
  for (const { lane, first, rated, stored } of lanes) {
    const start = filter.offset ?? (filter.status === "pending" ? rated : first);
    const end = Math.min(stored, (filter.offset ?? Infinity) + 1, isBack ? past.offset : Infinity);
    const from = Math.max(start, lane === past.lane && !isBack ? past.offset + 1 : 0);
    for (let done = 0, width = wanted; from + done < end; done += width, width *= GROWTH) {
      const reach = Math.min(done + width, end - from);
      yield {
        where: `partition = $1 and "offset" >= $2 and "offset" < $3`,
        params: isBack ? [lane, end - reach, end - done] : [lane, from + done, from + reach],
      };
    }
  }
}
