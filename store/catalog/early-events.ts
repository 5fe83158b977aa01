import { sql } from "kysely";
import type { Account } from "../../domain/accounts/index.js";
import type { CatalogHistory, CatalogVersion } from "../../domain/catalog/index.js";
import { measuresDiffer } from "../../domain/invoicing/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { LATEST_EVENT_US, loadAccounts } from "../accounts/index.js";
import { holdersFrom } from "../gauges/index.js";
import { queueJob } from "../replay/index.js";

/**
 * Under `lockCatalog`, once a version is added. Events may be dated ahead, or the version back, and they were then
 * judged without it: this queues a replay of the customers for whom that matters.
 */
export async function replayEarlyEvents(
  tx: Sql,
  before: CatalogHistory,
  after: CatalogHistory,
  nowUs: number,
): Promise<void> {
  const { version, effectiveUs } = after.current as CatalogVersion;
  const fromUs = effectiveUs as number;
  const rated = builder(tx)
    .selectFrom("periods as p")
    .innerJoin("lines as l", "l.period_id", "p.id")
    .select(["p.customer", sql.raw<number>(LATEST_EVENT_US).as("us")])
    .where(sql<boolean>`l.book = 0 and p.book = 0 and p.closed_at is null and p.end_at > ${instant(fromUs)}`);
  const unrated = builder(tx)
    .selectFrom("unrated_times")
    .select(["customer", sql<number>`(extract(epoch from event_time) * 1e6)::bigint`.as("us")])
    .where("event_time", ">=", instant(fromUs))
    .$narrowType<{ customer: string }>();
  // A cycle with no usage yet has its plan's credit from the version too.
  const begun = builder(tx)
    .selectFrom("periods")
    .select(["customer", sql<number>`(extract(epoch from start_at) * 1e6)::bigint`.as("us")])
    .where(sql<boolean>`book = 0 and closed_at is null and not retired and start_at >= ${instant(fromUs)}`);
  // A level that is held is usage of the time to come.
  const holding = holdersFrom(tx, fromUs).select(sql<number>`${Math.max(fromUs, nowUs)}::bigint`.as("us"));
  const early = await builder(tx)
    .selectFrom(rated.unionAll(unrated).unionAll(begun).unionAll(holding).as("dated"))
    .select((eb) => ["customer", eb.fn.max("us").as("latestUs")])
    .where("us", ">=", fromUs)
    .groupBy("customer")
    .execute();
  const accounts = await loadAccounts(tx, new Map(early.map(({ customer }) => [customer, fromUs])));
  const customers = early
    .filter(({ customer, latestUs }) => measuresDiffer(accounts.get(customer) as Account, before, after, latestUs))
    .map(({ customer }) => customer);
  if (customers.length === 0) return;
  await queueJob(
    tx,
    { customers, fromUs, reason: `Events dated after catalog version ${version} takes effect` },
    null,
    nowUs,
  );
}
