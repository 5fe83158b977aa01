import { sql } from "kysely";
import { Journal, newAccount, periodAt } from "../../domain/accounts/index.js";
import { gaugesIn } from "../../domain/billing/index.js";
import {
  type Books,
  type Lease,
  type OutagePolicy,
  type Policy,
  policyOf,
  type Quote,
  type QuoteRequest,
  quoteOf,
} from "../../domain/enforcement/index.js";
import { billHolding, holdingsOf } from "../../domain/gauges/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts } from "../accounts/index.js";
import { storedLevels } from "../gauges/index.js";
import type { Needs } from "../needs.js";
import { isBlocked } from "../payments/index.js";

/** A copy of the account that is never stored, so the rater's own copy stays current. Use a snapshot or the row's lock. */
export async function readBooks(
  runtime: Needs<"catalogs" | "clock" | "environment">,
  db: Sql,
  customer: string,
  timeUs: number,
  leases: readonly Lease[],
): Promise<Books> {
  const nowUs = runtime.clock.nowUs();
  const journal = new Journal(await runtime.catalogs.load(db), nowUs);
  const fromUs = leases.reduce((earliest, lease) => Math.min(earliest, lease.periodStartUs), timeUs);
  const stored = (await loadAccounts(db, new Map([[customer, fromUs]]))).get(customer);
  const period = stored && gaugesIn(journal.catalogs.versions).size > 0 ? periodAt(journal, stored, timeUs) : undefined;
  // Its levels count against limits from its first instant, before the invoicer has opened it.
  if (period?.stored === false) {
    for (const holding of await holdingsOf(journal, [period], storedLevels(db))) billHolding(journal, holding);
  }
  return { journal, account: stored ?? newAccount(runtime.environment.key, customer, nowUs), leases };
}

export function readPolicy(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment">,
  customer: string,
  timeUs: number,
): Promise<Policy> {
  return runtime.db.transaction(
    async (tx) => {
      const { journal, account } = await readBooks(runtime, tx, customer, timeUs, []);
      const choice = sql<OutagePolicy | null>`profile->'enforcement'->>'onOutage'`.as("choice");
      const [row] = await builder(tx).selectFrom("accounts").select(choice).where("customer", "=", customer).execute();
      const policy = policyOf(journal, account, timeUs);
      const overdue = await isBlocked(tx, journal.catalogs, customer, timeUs);
      return { ...policy, onOutage: row?.choice ?? policy.onOutage, ...(overdue && { overdue }) };
    },
    { snapshot: true },
  );
}

export function readQuote(
  runtime: Needs<"catalogs" | "clock" | "db" | "environment">,
  { customer, timeUs, group }: QuoteRequest,
): Promise<Quote> {
  return runtime.db.transaction(
    async (tx) => {
      const { journal, account } = await readBooks(runtime, tx, customer, timeUs, []);
      return quoteOf(journal, account, timeUs, group);
    },
    { snapshot: true },
  );
}
