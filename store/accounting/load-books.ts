import { sql } from "kysely";
import { type BookedInvoice, type BookedPlan, type Books, bookedInvoice } from "../../domain/accounting/index.js";
import type { Account } from "../../domain/accounts/index.js";
import { addOnTenures, isAddOn, tenuresOf } from "../../domain/cycles/index.js";
import { grouped, type Interval } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { loadGrants, loadSubscriptions } from "../accounts/index.js";
import { commitmentStandings, itemsOfCustomers } from "../contracts/index.js";
import { buildDrafts, invoicesOf } from "../invoicing/index.js";
import type { Needs } from "../needs.js";
import { listPayments } from "../payments/index.js";
import { type Draws, loadPeriods, noteDraws } from "./load-periods.js";

const SECTIONS_PER_READ = 200;

/** In a snapshot. Only the periods that reach into `window` have their days of use. */
export async function loadBooks(
  runtime: Needs<"catalogs" | "clock">,
  tx: Sql,
  customers: readonly string[],
  window: Interval,
): Promise<Books[]> {
  const draws: Draws = new Map();
  const onPosted = (account: Account): void => noteDraws(draws, account);
  const invoices = new Map(customers.map((customer) => [customer, [] as BookedInvoice[]]));
  for await (const { invoice } of invoicesOf(runtime, tx, { customers }, onPosted)) {
    invoices.get(invoice.customer)?.push(bookedInvoice(invoice));
  }
  const sections = await sectionsOf(runtime, tx, customers, onPosted);
  const linesOf = (customer: string): BookedInvoice["lines"] =>
    [...(invoices.get(customer) ?? []), ...(sections.get(customer) ?? [])].flatMap(({ lines }) => lines);
  const usersOf = new Map(
    customers.map((payer) => [payer, [...new Set([payer, ...linesOf(payer).flatMap((line) => line.customer ?? [])])]]),
  );

  const users = [...new Set([...usersOf.values()].flat())];
  const grants = await loadGrants(tx, users);
  const items = await itemsOfCustomers(tx, users);
  const periods = await loadPeriods(runtime, tx, { customers: users, window, grants, draws });
  const invoiceIds = [...invoices.values()].flat().flatMap(({ id, issuedUs }) => (issuedUs === undefined ? [] : id));
  const payments = grouped(await listPayments(tx, { invoiceIds }), ({ invoiceId }) => invoiceId);
  const billedUs = await issueTimes(tx, [
    ...customers.flatMap(linesOf).flatMap(({ deducts }) => deducts ?? []),
    ...items.flatMap(({ period }) => (period.kind === "advance" ? period.id : [])),
  ]);

  const [grantsOf, itemsOf, periodsOf] = [ofCustomers(grants), ofCustomers(items), ofCustomers(periods)];
  const plansOf = ofCustomers(await loadPlans(runtime, tx, users));
  const books: Books[] = [];
  for (const [customer, names] of usersOf) {
    const own = invoices.get(customer) ?? [];
    const hasPrepaid = itemsOf([customer]).some(({ kind }) => kind === "commitment");
    books.push({
      customer,
      invoices: own,
      sections: sections.get(customer) ?? [],
      periods: periodsOf(names),
      grants: grantsOf(names),
      items: itemsOf(names),
      commitments: hasPrepaid ? await commitmentStandings(runtime, tx, customer) : [],
      payments: own.flatMap(({ id }) => payments.get(id) ?? []),
      plans: plansOf(names),
      billedUs,
    });
  }
  return books;
}

function ofCustomers<Row extends { customer: string }>(rows: readonly Row[]): (names: readonly string[]) => Row[] {
  const byCustomer = grouped(rows, ({ customer }) => customer);
  return (names) => names.flatMap((name) => byCustomer.get(name) ?? []);
}

/** By payer. A payer's invoice does not say which time a member's lines are for, and may not have begun yet. */
async function sectionsOf(
  runtime: Needs<"catalogs">,
  tx: Sql,
  payers: readonly string[],
  onPosted: (account: Account) => void,
): Promise<Map<string, BookedInvoice[]>> {
  const refs = await builder(tx)
    .selectFrom("periods")
    .select(["id", "customer"])
    .where("payer", "=", anyOf(payers))
    .where(sql<boolean>`book = 0 and kind = 'cycle' and invoiced and (not retired or carried_facts > 0 or owes)`)
    .orderBy(sql`customer, start_at, id`)
    .execute();
  const sections = new Map(payers.map((payer) => [payer, [] as BookedInvoice[]]));
  for (let start = 0; start < refs.length; start += SECTIONS_PER_READ) {
    const drafts = await buildDrafts(runtime, tx, refs.slice(start, start + SECTIONS_PER_READ), { onPosted });
    for (const draft of drafts.values()) sections.get(draft.customer)?.push(bookedInvoice(draft));
  }
  return sections;
}

async function loadPlans(runtime: Needs<"catalogs">, tx: Sql, customers: readonly string[]): Promise<BookedPlan[]> {
  const catalogs = await runtime.catalogs.load(tx);
  return [...grouped(await loadSubscriptions(tx, customers), ({ customer }) => customer)].flatMap(([customer, own]) => {
    const subscriptions = own.map(({ subscription }) => subscription);
    return [...tenuresOf(subscriptions), ...addOnTenures(subscriptions)].map(({ subscription, startUs, endUs }) => {
      const { plan } = subscription;
      const addOnCharges = isAddOn(subscription)
        ? new Set([plan, ...(catalogs.anyPlan(plan)?.charges.keys() ?? [])])
        : undefined;
      return { customer, plan, fromUs: startUs, toUs: endUs, addOnCharges };
    });
  });
}

async function issueTimes(tx: Sql, ids: readonly string[]): Promise<Map<string, number>> {
  const rows = await builder(tx)
    .selectFrom("invoices")
    .select(["id", "finalized_at"])
    .where("id", "=", anyOf(ids))
    .execute();
  return new Map(rows.map(({ id, finalized_at }) => [id, finalized_at]));
}
