import { later, type Sql } from "../../../infra/db/database.js";
import { arrayOf } from "../../../infra/db/rows.js";

const LATEST = -1;
const BUCKET = "hash & 255";
/** The latest hashes are sorted into buckets once in so many offsets. */
const OFFSETS_PER_SORT = 2 ** 14;

/** The ids of records that lie in `[firstOffset, lastOffset]` of a lane. */
export interface StoredIds {
  readonly lane: number;
  readonly firstOffset: number;
  readonly lastOffset: number;
  readonly ids: readonly string[];
}

/** Notes where the ids are, in four bytes each and with no index entry of their own. */
export async function noteIds(tx: Sql, { lane, firstOffset, lastOffset, ids }: StoredIds): Promise<void> {
  if (ids.length === 0) return;
  await later(tx).query(
    `with due as (
       select $3::bigint - least(min(first_offset), $2::bigint) >= ${OFFSETS_PER_SORT} as sorts,
              least(min(first_offset), $2::bigint) as first_offset
       from event_ids where bucket = ${LATEST} and lane = $1::smallint
     ), latest as (
       delete from event_ids where bucket = ${LATEST} and lane = $1::smallint and (select sorts from due) returning hashes
     )
     insert into event_ids (bucket, lane, first_offset, last_offset, hashes)
     select bucket, $1::smallint, case when sorts then first_offset else $2::bigint end, $3::bigint, hashes from due, (
       select case when (select sorts from due) then ${BUCKET} else ${LATEST} end as bucket, array_agg(hash) as hashes
       from (select hashtext(unnest($4::text::text[])) union all select unnest(hashes) from latest) given(hash) group by 1) sorted`,
    [lane, firstOffset, lastOffset, arrayOf(ids)],
  );
}

/** The rows of a view of events that have one of the ids in an array, and meet a condition. `lane` is its column. */
export function withIds(view: string, lane: string, ids: string, condition = "true"): string {
  const wanted = `select unnest(array[${BUCKET}, ${LATEST}])::smallint as bucket, hash from (select hashtext(unnest(${ids}))) given(hash)`;
  const matching = `select * from ${view} where id = any(${ids}) and ${condition}`;
  return `(select e.* from (
      select distinct found.* from (select bucket, array_agg(hash) as hashes from (${wanted}) each group by 1) wanted, lateral (
        select lane as of_lane, first_offset, last_offset from event_ids
        where bucket = wanted.bucket and hashes && wanted.hashes offset 0) found
    ) holding, lateral (
      ${matching} and not recovered and ${lane} = of_lane and block_offset between first_offset and last_offset offset 0) e
    union all ${matching} and recovered)`;
}
