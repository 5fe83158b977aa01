import type { UniqueClaim } from "../../domain/pipeline/index.js";
import { DAY_US, formatOptionalInstant } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { type Columns, insertRows, selectRows } from "../../infra/db/rows.js";

/** As `Claims.uniques`. Every value belongs to one customer, whose account the caller has locked. */
export async function claimUniques(tx: Sql, claims: readonly UniqueClaim[]): Promise<Map<string, number | null>> {
  const columns: Columns<UniqueClaim> = {
    line_id: ["uuid", (claim) => claim.lineId],
    revision: ["int", (claim) => claim.revision],
    key: ["uuid", (claim) => claim.key],
    slice_at: ["timestamptz", (claim) => formatOptionalInstant(claim.sliceUs)],
  };
  const added = await insertRows<UniqueClaim, { key: string }>(
    tx,
    "unique_values",
    claims,
    columns,
    "on conflict do nothing returning replace(key::text, '-', '') as key",
  );
  const firsts = new Map<string, number | null>(added.map(({ key }) => [key, null]));
  const known = claims.filter(({ key, sliceUs }) => sliceUs !== null && !firsts.has(key));
  if (known.length === 0) return firsts;
  const given = selectRows(known, columns);
  const moved = await tx.query<{ key: string; was: number }>(
    `update unique_values u set slice_at = g.slice_at from (${given.sql}) g join unique_values was using (line_id, revision, key)
     where (u.line_id, u.revision, u.key) = (g.line_id, g.revision, g.key) and was.slice_at > g.slice_at
     returning replace(u.key::text, '-', '') as key, was.slice_at as was`,
    given.params,
  );
  for (const { key, was } of moved) firsts.set(key, was);
  return firsts;
}

/** The checksum of each of these keys that is claimed. */
export async function claimedChecksums(db: Sql, keys: readonly string[]): Promise<Map<string, number>> {
  const claimed = builder(db).selectFrom("dedup_keys").where("key", "=", anyOf(keys));
  const rows = await claimed.select(["key", "checksum"]).execute();
  return new Map(rows.map(({ key, checksum }) => [key.replaceAll("-", ""), checksum]));
}

/** Forgets identities that were last seen before this time. Returns whether more may be left. */
export async function expireIdentities(db: Sql, beforeUs: number): Promise<boolean> {
  const limit = 200_000;
  const [row] = await db.query<{ count: number }>(
    `with expired as (
       delete from dedup_keys where ctid = any(array(select ctid from dedup_keys where day < $1 limit $2)) returning 1
     ) select count(*) from expired`,
    [Math.floor(beforeUs / DAY_US), limit],
  );
  return row?.count === limit;
}
