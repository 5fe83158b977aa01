import { type SelectQueryBuilder, sql } from "kysely";
import type { CandidatePeriod } from "../../domain/replay/index.js";
import { anyOf, builder, instant, type Tables } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { pinOf } from "../accounts/index.js";

/** A page of the customers that the job does not have yet, of those named or of all. */
export async function unselectedCustomers(
  db: Sql,
  book: number,
  named: readonly string[] | undefined,
  after: string,
  limit: number,
): Promise<string[]> {
  const selected = builder(db).selectFrom("replay_accounts as r").select("r.book").where("r.book", "=", book);
  let query = builder(db)
    .selectFrom("accounts as a")
    .select("customer")
    .where("customer", ">", after)
    .where(({ not, exists, ref }) => not(exists(selected.where("r.customer", "=", ref("a.customer")))));
  if (named) query = query.where("customer", "=", anyOf(named));
  return (await query.orderBy("customer").limit(limit).execute()).map(({ customer }) => customer);
}

export function readRevisions(
  db: Sql,
  customers: readonly string[],
): Promise<{ customer: string; revision: number }[]> {
  const accounts = builder(db).selectFrom("accounts").where("customer", "=", anyOf(customers));
  return accounts.select(["customer", "revision"]).execute();
}

export async function nextRevision(db: Sql): Promise<number> {
  const next = builder(db).selectNoFrom(sql<number>`nextval('revisions')`.as("revision"));
  return (await next.executeTakeFirstOrThrow()).revision;
}

/** The live periods that may reach a time or lie after it. */
export async function candidatePeriods(
  db: Sql,
  customers: readonly string[],
  fromUs: number,
): Promise<(CandidatePeriod & { customer: string })[]> {
  const rows = await livePeriods(db, customers)
    .select(["customer", "id", "start_at as startUs", "end_at as endUs", "currency", "retired", "erased"])
    .select(["pinned_version", "pinned_at", sql<boolean>`closed_at is not null and not retired`.as("closed")])
    .select(sql<boolean>`kind = 'cycle'`.as("isCycle"))
    .where("plan", "is not", null)
    .where(sql<boolean>`start_at >= ${instant(fromUs)} - interval '367 days'`)
    .execute();
  return rows.map((row) => ({ ...row, pin: pinOf(row) }));
}

/** By customer: the start of the first period that is open. */
export async function firstOpenStarts(db: Sql, customers: readonly string[]): Promise<Map<string, number>> {
  const open = livePeriods(db, customers).where("closed_at", "is", null).groupBy("customer");
  const rows = await open.select(({ fn }) => ["customer", fn.min("start_at").as("startUs")]).execute();
  return new Map(rows.map(({ customer, startUs }) => [customer, startUs]));
}

function livePeriods(db: Sql, customers: readonly string[]): SelectQueryBuilder<Tables, "periods", object> {
  return builder(db).selectFrom("periods").where("book", "=", sql.lit(0)).where("customer", "=", anyOf(customers));
}
