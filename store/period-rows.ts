import type { Account } from "../domain/accounts/account.js";
import { closesByItself, type Period } from "../domain/accounts/period.js";
import { formatInstant, formatOptionalInstant } from "../domain/values/instant.js";
import type { Sql } from "../infra/db/database.js";
import { selectRows, upsertRows } from "../infra/db/rows.js";
import { loadLines } from "./line-rows.js";

/** Periods and lines are kept in books. A replay builds in a book numbered by its revision. */
export const LIVE_BOOK = 0;

type PeriodRow = Omit<Period, "account" | "lines" | "stored" | "terms"> & { readonly customer: string };

/** Gives each account its periods that end after its `loadedFromUs`, with their lines. */
export async function loadPeriods(sql: Sql, book: number, accounts: ReadonlyMap<string, Account>): Promise<void> {
  const wanted = selectRows([...accounts.values()], {
    customer: ["text", (account) => account.customer],
    from_at: ["timestamptz", (account) => formatInstant(account.loadedFromUs)],
  });
  const rows = await sql.query<PeriodRow>(
    `select p.customer, id, subscription_id as "subscriptionId", currency, start_at as "startUs", end_at as "endUs",
            whole_us as "wholeUs", timezone, plan as "planId", catalog_version as "catalogVersion", revision, retired,
            closed_at as "closedUs", billed_in as "billedIn", carried_facts as "carriedFacts"
     from (${wanted.sql}) wanted join periods p on p.book = $3 and p.customer = wanted.customer and p.end_at > wanted.from_at
     order by start_at`,
    [...wanted.params, book],
  );
  const periods = new Map<string, Period>();
  for (const row of rows) {
    const account = accounts.get(row.customer) as Account;
    const period: Period = {
      id: row.id,
      account,
      subscriptionId: row.subscriptionId,
      currency: row.currency,
      startUs: row.startUs,
      endUs: row.endUs,
      wholeUs: row.wholeUs,
      timezone: row.timezone,
      planId: row.planId,
      catalogVersion: row.catalogVersion,
      revision: row.revision,
      retired: row.retired,
      closedUs: row.closedUs,
      billedIn: row.billedIn,
      carriedFacts: row.carriedFacts,
      stored: true,
      lines: new Map(),
      terms: undefined,
    };
    account.periods.push(period);
    periods.set(period.id, period);
  }
  if (periods.size > 0) await loadLines(sql, book, periods);
}

export async function savePeriods(tx: Sql, book: number, periods: readonly Period[]): Promise<void> {
  await upsertRows(
    tx,
    "periods",
    periods,
    { book: ["int", () => book], id: ["uuid", (period) => period.id] },
    {
      customer: ["text", (period) => period.account.customer],
      subscription_id: ["uuid", (period) => period.subscriptionId],
      plan: ["text", (period) => period.planId],
      currency: ["text", (period) => period.currency],
      start_at: ["timestamptz", (period) => formatInstant(period.startUs)],
      end_at: ["timestamptz", (period) => formatInstant(period.endUs)],
      whole_us: ["bigint", (period) => period.wholeUs],
      timezone: ["text", (period) => period.timezone],
      catalog_version: ["int", (period) => period.catalogVersion],
      revision: ["int", (period) => period.revision],
      retired: ["boolean", (period) => period.retired],
      closes_by_itself: ["boolean", closesByItself],
      closed_at: ["timestamptz", (period) => formatOptionalInstant(period.closedUs)],
      billed_in: ["uuid", (period) => period.billedIn],
      carried_facts: ["bigint", (period) => period.carriedFacts],
    },
  );
  for (const period of periods) period.stored = true;
}
