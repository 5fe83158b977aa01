import { type NotNull, type SelectQueryBuilder, sql } from "kysely";
import { type Account, openBegunPeriods } from "../../domain/accounts/index.js";
import { openHeldPeriods } from "../../domain/gauges/index.js";
import { formatOptionalInstant } from "../../domain/values/index.js";
import { anyOf, builder, instant, type Tables } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts } from "../accounts/index.js";
import { storedLevels } from "../gauges/index.js";
import type { Needs } from "../needs.js";

export interface Opening {
  readonly customer: string;
  readonly opensUs: number;
}

const PERIODS_PER_TRANSACTION = 1000;

/** The subscribers and holders of levels who may have a period that has begun and is not open, longest overdue first. */
export function findOpenings(
  { db, clock }: Needs<"clock" | "db">,
  except: readonly string[],
  limit: number,
): Promise<Opening[]> {
  return openingsIn(db)
    .where("opens_at", "<=", instant(clock.nowUs()))
    .where(sql<boolean>`customer <> all(${except})`)
    .orderBy("opens_at")
    .limit(limit)
    .execute();
}

/** One bounded transaction. An account with more periods to open is found again. */
export function openPeriods(
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
  openings: readonly Opening[],
): Promise<void> {
  const customers = openings.map(({ customer }) => customer);
  const fromUs = Math.min(...openings.map(({ opensUs }) => opensUs));
  const limit = Math.ceil(PERIODS_PER_TRANSACTION / customers.length);
  return runtime.db.transaction((tx) =>
    changeAccounts(runtime, tx, { customers, fromUs }, async (journal, accounts) => {
      // Read again under the locks: a new subscription, or a catalog that deleted the empty periods, moves it back.
      const current = await openingsIn(tx)
        .where("customer", "=", anyOf(customers))
        .where("opens_at", ">=", instant(fromUs))
        .execute();
      const from = new Map(current.map(({ customer, opensUs }) => [accounts.get(customer) as Account, opensUs]));
      const subscribed = [...from].map(([account, opensUs]) => openBegunPeriods(journal, account, opensUs, limit));
      const held = await openHeldPeriods(journal, storedLevels(tx), { from, lastUs: journal.nowUs, limit });
      const nextTimes = [...from.keys()].map((account, index) => {
        const us = Math.min(subscribed[index] ?? Infinity, held.get(account) ?? Infinity);
        return formatOptionalInstant(us === Infinity ? null : us);
      });
      await sql`update accounts a set opens_at = n.next_at
        from unnest(${current.map(({ customer }) => customer)}::text[], ${nextTimes}::timestamptz[]) n (customer, next_at)
        where a.customer = n.customer`.execute(builder(tx));
    }),
  );
}

/** So that a subscription's first drafts are there when its request is answered. The invoicer opens any more. */
export async function openPeriodsOf(
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
  customer: string,
): Promise<void> {
  const own = openingsIn(runtime.db).where("customer", "=", customer);
  const openings = await own.where("opens_at", "<=", instant(runtime.clock.nowUs())).execute();
  if (openings.length > 0) await openPeriods(runtime, openings);
}

function openingsIn(db: Sql): SelectQueryBuilder<Tables, "accounts", Opening> {
  return builder(db)
    .selectFrom("accounts")
    .select(["customer", "opens_at as opensUs"])
    .$narrowType<{ opensUs: NotNull }>();
}
