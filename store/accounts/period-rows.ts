import type { Account, Period, Variance } from "../../domain/accounts/index.js";
import type { Valuation } from "../../domain/billing/index.js";
import { decimal, formatDecimal, formatInstant, formatOptionalInstant } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { selectRows, upsertRows } from "../../infra/db/rows.js";
import { loadLines } from "./line-rows.js";

/** Periods and lines are kept in books. A replay builds in a book numbered by its revision. */
export const LIVE_BOOK = 0;

type PeriodRow = Omit<Period, "account" | "lines" | "stored" | "terms" | "pin" | "variance" | "threshold"> &
  PinColumns & { readonly customer: string; readonly variance: string | null; readonly threshold: string | null };

export interface PinColumns {
  readonly pinned_version: number | null;
  readonly pinned_at: number | null;
}

/** Stored as JSON, with scaled integers as strings. */
type VarianceState = [
  lines: [key: string, by: Record<keyof Valuation, string>][],
  payments: [charge: string, grantId: string, amount: string][],
];

export function pinOf({ pinned_version: version, pinned_at: atUs }: PinColumns): Period["pin"] {
  return version === null || atUs === null ? null : { version, atUs };
}

/** Gives each account its periods that end after its `loadedFromUs` and by its limit, with their lines. */
export async function loadPeriods(
  sql: Sql,
  book: number,
  accounts: ReadonlyMap<string, Account>,
  limits?: ReadonlyMap<string, number>,
): Promise<void> {
  const wanted = selectRows([...accounts.values()], {
    customer: ["text", (account) => account.customer],
    from_at: ["timestamptz", (account) => formatInstant(account.loadedFromUs)],
    until_at: ["timestamptz", ({ customer }) => formatOptionalInstant(limits?.get(customer) ?? null) ?? "infinity"],
  });
  const rows = await sql.query<PeriodRow>(
    `select p.customer, id, subscription_id as "subscriptionId", currency, start_at as "startUs", end_at as "endUs",
            timezone, plan as "planId", catalog_version as "catalogVersion", revision, retired,
            closed_at as "closedUs", billed_in as "billedIn", carried_facts as "carriedFacts",
            closes_by_itself as "closesByItself", pinned_version, pinned_at, held, variance, free, invoiced,
            kind, cycle_id as "cycleId", due_at_start as "dueAtStart", owes, payer, threshold, erased
     from (${wanted.sql}) wanted, lateral (
       select * from periods
       where book = $4 and customer = wanted.customer and end_at > wanted.from_at and end_at <= wanted.until_at offset 0) p
     order by start_at`,
    [...wanted.params, book],
  );
  const periods = new Map<string, Period>();
  for (const row of rows) {
    const account = accounts.get(row.customer) as Account;
    const period: Period = {
      id: row.id,
      account,
      kind: row.kind,
      cycleId: row.cycleId,
      dueAtStart: row.dueAtStart,
      owes: row.owes,
      payer: row.payer,
      threshold: row.threshold === null ? null : decimal(row.threshold),
      subscriptionId: row.subscriptionId,
      currency: row.currency,
      startUs: row.startUs,
      endUs: row.endUs,
      timezone: row.timezone,
      planId: row.planId,
      catalogVersion: row.catalogVersion,
      pin: pinOf(row),
      revision: row.revision,
      retired: row.retired,
      free: row.free,
      invoiced: row.invoiced,
      held: row.held,
      closedUs: row.closedUs,
      erased: row.erased,
      billedIn: row.billedIn,
      carriedFacts: row.carriedFacts,
      variance: row.variance === null ? null : varianceOf(JSON.parse(row.variance)),
      stored: true,
      closesByItself: row.closesByItself,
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
      timezone: ["text", (period) => period.timezone],
      catalog_version: ["int", (period) => period.catalogVersion],
      revision: ["int", (period) => period.revision],
      retired: ["boolean", (period) => period.retired],
      closes_by_itself: ["boolean", (period) => period.closesByItself],
      pinned_version: ["int", (period) => period.pin?.version ?? null],
      pinned_at: ["timestamptz", (period) => formatOptionalInstant(period.pin?.atUs ?? null)],
      free: ["boolean", (period) => period.free],
      invoiced: ["boolean", (period) => period.invoiced],
      held: ["text", (period) => period.held],
      variance: ["text", ({ variance }) => variance && varianceText(variance)],
      closed_at: ["timestamptz", (period) => formatOptionalInstant(period.closedUs)],
      billed_in: ["uuid", (period) => period.billedIn],
      carried_facts: ["bigint", (period) => period.carriedFacts],
      kind: ["text", (period) => period.kind],
      cycle_id: ["uuid", (period) => period.cycleId],
      due_at_start: ["boolean", (period) => period.dueAtStart],
      owes: ["boolean", (period) => period.owes],
      threshold: ["numeric", ({ threshold }) => (threshold === null ? null : formatDecimal(threshold))],
      payer: ["text", (period) => period.payer],
      hosted: ["boolean", () => false],
    },
  );
  for (const period of periods) period.stored = true;
}

function varianceText({ lines, payments }: Variance): string {
  const state = [[...lines], payments.map(({ charge, grantId, amount }) => [charge, grantId, amount])];
  return JSON.stringify(state, (_, value) => (typeof value === "bigint" ? String(value) : value));
}

function varianceOf([lines, payments]: VarianceState): Variance {
  const valuationOf = (by: Record<keyof Valuation, string>): Valuation =>
    Object.fromEntries(Object.entries(by).map(([name, value]) => [name, BigInt(value)])) as Record<
      keyof Valuation,
      bigint
    >;
  return {
    lines: new Map(lines.map(([key, by]) => [key, valuationOf(by)])),
    payments: payments.map(([charge, grantId, amount]) => ({ charge, grantId, amount: BigInt(amount) })),
  };
}
