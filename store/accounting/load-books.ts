import { sql } from "kysely";
import {
  type BookedInvoice,
  type BookedPeriod,
  type Books,
  bookedInvoice,
  isBought,
} from "../../domain/accounting/index.js";
import type { Account } from "../../domain/accounts/index.js";
import { type Decimal, grouped, type Interval, sumOf } from "../../domain/values/index.js";
import { drawsOf } from "../../domain/wallet/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { LIVE_BOOK, loadAccounts, loadGrants } from "../accounts/index.js";
import { historyIn } from "../history/index.js";
import { invoicesOf } from "../invoicing/index.js";
import type { Needs } from "../needs.js";
import { listPayments } from "../payments/index.js";

/** Period id → grant id → what it has paid. */
type Draws = Map<string, ReadonlyMap<string, Decimal>>;

/** In a snapshot. Only the periods that reach into `window` have their days of use. */
export async function loadBooks(
  runtime: Needs<"catalogs">,
  tx: Sql,
  customers: readonly string[],
  window: Interval,
): Promise<Books[]> {
  const grants = grouped(await loadGrants(tx, customers), ({ customer }) => customer);
  const buyers = new Set(customers.filter((customer) => grants.get(customer)?.some(isBought)));
  const draws: Draws = new Map();
  for (const account of (await loadAccounts(tx, new Map([...buyers].map((name) => [name, 0])))).values()) {
    noteDraws(draws, account);
  }
  // A draft settles credit as the close will, which may not be as it was drawn.
  function onPosted(account: Account): void {
    if (buyers.has(account.customer)) noteDraws(draws, account);
  }
  const invoices = new Map(customers.map((customer) => [customer, [] as BookedInvoice[]]));
  for await (const { invoice } of invoicesOf(runtime, tx, { customers }, onPosted)) {
    invoices.get(invoice.customer)?.push(bookedInvoice(invoice));
  }

  const usersOf = (customer: string): string[] => [
    ...new Set([
      customer,
      ...(invoices.get(customer) ?? []).flatMap(({ lines }) => lines.flatMap((line) => line.customer ?? [])),
    ]),
  ];
  const periods = grouped(await loadPeriods(tx, customers.flatMap(usersOf), window, draws), ({ customer }) => customer);
  const finals = [...invoices.values()].flat().filter(({ issuedUs }) => issuedUs !== undefined);
  const invoiceIds = finals.map(({ id }) => id);
  const payments = grouped(await listPayments(tx, { invoiceIds }), ({ customer }) => customer);
  return customers.map((customer) => ({
    customer,
    invoices: invoices.get(customer) ?? [],
    periods: usersOf(customer).flatMap((user) => periods.get(user) ?? []),
    grants: grants.get(customer) ?? [],
    payments: payments.get(customer) ?? [],
  }));
}

function noteDraws(draws: Draws, { periods }: Account): void {
  for (const period of periods) {
    const byGrant = [...grouped(drawsOf(period), ({ grantId }) => grantId)];
    draws.set(period.id, new Map(byGrant.map(([id, own]) => [id, sumOf(own, ({ amount }) => amount)])));
  }
}

async function loadPeriods(
  tx: Sql,
  customers: readonly string[],
  window: Interval,
  draws: Draws,
): Promise<BookedPeriod[]> {
  const rows = await builder(tx)
    .selectFrom("periods")
    .select(["id", "customer", "currency", "revision", "start_at as fromUs", "end_at as toUs"])
    .where("book", "=", sql.lit(LIVE_BOOK))
    .where("customer", "=", anyOf(customers))
    .orderBy(sql`customer, start_at, id`)
    .execute();
  const inWindow = rows.filter(({ fromUs, toUs }) => fromUs < window.toUs && window.fromUs < toUs);
  const days = grouped(await historyIn(tx).facts.costByDay(inWindow), ({ periodId }) => periodId);
  return rows.map((row) => ({ ...row, days: days.get(row.id) ?? [], draws: draws.get(row.id) ?? new Map() }));
}
