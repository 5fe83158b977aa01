import { type SelectQueryBuilder, sql } from "kysely";
import { type Period, termsOf } from "../../domain/accounts/index.js";
import { gaugesOf, type Level, type OpeningPass } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import type { LevelBook } from "../../domain/gauges/index.js";
import { type Interval, LATEST_US } from "../../domain/values/index.js";
import { builder, instant, type Tables } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { readAround, readOver, saveLevels, timesOf } from "./level-rows.js";
import { breakSeals } from "./seals.js";

const LIVE_ROWS = "select * from gauge_levels where book = 0 and customer = q.customer and until_at > q.from_at";

/** The live levels, in a transaction. */
export function storedLevels(tx: Sql): LevelBook {
  return {
    around: (levels) => readAround(tx, levels, ["l.book = 0"]),
    async save(levels, from) {
      await saveLevels(tx, 0, levels);
      await breakSeals(tx, from);
    },
    over: (queries, visit) => readOver(tx, queries, LIVE_ROWS, visit),
    extents: (from) => readExtents(tx, from, LIVE_ROWS),
    remind: (from) => remind(tx, from),
  };
}

/** `source` gives the rows of `q.customer` that hold between `q.from_at` and `q.to_at`. */
export async function readExtents(
  tx: Sql,
  from: ReadonlyMap<string, number>,
  source: string,
): Promise<Map<string, Interval>> {
  const given = timesOf(from);
  const rows = await tx.query<Interval & { customer: string }>(
    `select customer, l.* from (select *, 'infinity'::timestamptz as to_at from (${given.sql}) g) q, lateral (
       select greatest(min(set_at), q.from_at) as "fromUs", max(until_at) as "toUs" from (${source}) l
       where value <> 0 having count(*) > 0) l`,
    given.params,
  );
  return new Map(rows.map(({ customer, fromUs, toUs }) => [customer, { fromUs, toUs: Math.min(toUs, LATEST_US) }]));
}

export async function remind(tx: Sql, from: ReadonlyMap<string, number>): Promise<void> {
  if (from.size === 0) return;
  const given = timesOf(from);
  await tx.query(
    `update accounts a set opens_at = g.from_at from (${given.sql}) g
     where a.customer = g.customer and a.customer = any($1::text::text[]) and coalesce(a.opens_at > g.from_at, true)`,
    given.params,
  );
}

/** The customers who hold a level at this time or later. */
export function holdersFrom(db: Sql, fromUs: number): SelectQueryBuilder<Tables, "gauge_levels", { customer: string }> {
  const later = builder(db).selectFrom("gauge_levels").where("until_at", ">", instant(fromUs));
  return later.where(sql<boolean>`book = 0 and value <> 0`).select("customer").distinct();
}

/** In a transaction. Visits the levels other than 0 that were set before this time and not replaced before it. */
export function levelsBefore(
  tx: Sql,
  customer: string,
  gauges: readonly string[],
  timeUs: number,
  visit: (level: Level) => void,
): Promise<void> {
  return storedLevels(tx).over([{ customer, gauges, fromUs: timeUs - 1, toUs: timeUs }], (_, level) => visit(level));
}

/** `within` gives a transaction. */
export function openingOf(
  within: (work: (tx: Sql) => Promise<void>) => Promise<void>,
  catalogs: CatalogHistory,
  period: Period,
): OpeningPass {
  return (visit) => {
    const gauges = gaugesOf(termsOf(catalogs, period)).map(({ key }) => key);
    return within((tx) => levelsBefore(tx, period.account.customer, gauges, period.startUs, visit));
  };
}
