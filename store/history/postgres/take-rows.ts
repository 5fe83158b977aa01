import { formatInstant } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import { ROW_KINDS, type RowKind, type RowScope, type RowSpan, type Rows } from "../rows.js";
import { LAYOUTS, type Layout } from "./row-layouts.js";

const ROWS_PER_READ = 5000;

/** One owner's blocks in one stretch. */
interface Piece extends RowSpan {
  readonly owner?: string;
  readonly stretch?: number;
}

const SPANS = `(select $3::bigint[] as offsets, $4::bigint[] as sequences) cut,
  unnest($5::text[], $6::timestamptz[], $7::int[], $8::text[], $9::bigint[])
    with ordinality as s(customer, to_at, revision, owner, stretch, rank)`;

function paramsOf({ offsets, sequences }: RowScope, pieces: readonly Piece[]): unknown[] {
  return [
    formatInstant((pieces[0] as Piece).fromUs),
    formatInstant(pieces.reduce((us, { toUs }) => Math.max(us, toUs), 0)),
    offsets,
    sequences,
    pieces.map(({ customer }) => customer),
    pieces.map(({ toUs }) => formatInstant(toUs)),
    pieces.map(({ revision }) => revision),
    pieces.map(({ owner }) => owner ?? null),
    pieces.map(({ stretch }) => stretch ?? null),
  ];
}

/** A block lies in one month, and has the time of its earliest entry. `$1` and `$2` rule partitions out. */
function beginsInSpan(time: string): string {
  return `${time} >= $1::timestamptz and ${time} < $2::timestamptz and ${time} < s.to_at`;
}

/** `offset 0` makes each join a lookup by index, whatever the statistics say. */
function entries({ view, owns }: Layout, owners: string, condition = "true"): string {
  return `${SPANS}, lateral (${owners} offset 0) c, lateral (
    select * from ${view} f where ${owns("f")} and ${beginsInSpan("block_time")} and ${condition} offset 0) f`;
}

/** It counts the blocks' entries first, so that each query is short and no transaction stays open. */
export async function* read<Kind extends RowKind>(sql: Sql, kind: Kind, scope: RowScope): AsyncGenerator<Rows[Kind][]> {
  if (scope.spans.length === 0) return;
  const layout = LAYOUTS[kind];
  const { table, owners, owner, stretch } = layout;
  const counted = await sql.query<{ rank: number; owner: string; stretch: number; count: number }>(
    `select s.rank, ${owner[0]} as owner, b.* from ${SPANS}, lateral (${owners} offset 0) c, lateral (
       select ${stretch[0]} as stretch, sum(coalesce(cardinality(${layout.steps}), 1)) as count from ${table} b
       where ${layout.owns("b")} and ${beginsInSpan("event_time")} group by 1) b
     order by 1, 2, 3`,
    paramsOf(scope, scope.spans),
  );
  const query = `select ${layout.row} from ${entries(layout, owner[1], stretch[1])}
    where f.event_time < s.to_at and ${layout.isStored}`;
  let [pieces, count]: [Piece[], number] = [[], 0];
  for (const [index, own] of counted.entries()) {
    pieces.push({ ...(scope.spans[own.rank - 1] as RowSpan), ...own });
    count += own.count;
    if (count < ROWS_PER_READ && index < counted.length - 1) continue;
    yield await sql.query<Rows[Kind]>(query, paramsOf(scope, pieces));
    [pieces, count] = [[], 0];
  }
}

/** Blocks go whole. Their entries that are outside the scope come back, each as a block of its own. */
export async function drop(tx: Sql, scope: RowScope, kinds: readonly RowKind[] = ROW_KINDS): Promise<void> {
  if (scope.spans.length === 0) return;
  await tx.query("set local meterline.moved = on");
  for (const kind of kinds) {
    const layout = LAYOUTS[kind];
    const { table, owners, alone } = layout;
    // A join with the table would read all of the month, so its rows are found by index and then named by their place.
    await tx.query(
      `with found as materialized (
         select b.* from ${SPANS}, lateral (${owners} offset 0) c, lateral (
           select tableoid as part, ctid as place from ${table} b where ${layout.owns("b")} and ${beginsInSpan("event_time")} offset 0) b
       ), gone as (
         delete from ${table} where ctid = any(array(select place from found)) and (tableoid, ctid) in (select * from found)
           and event_time >= $1::timestamptz and event_time < $2::timestamptz returning 1
       )
       insert into ${table} (${alone[0]}) select ${alone[1]} from ${entries(layout, owners)}
       where not coalesce(f.event_time < s.to_at and ${layout.isStored}, false) and (select count(*) from gone) > 0`,
      paramsOf(scope, scope.spans),
    );
  }
}
