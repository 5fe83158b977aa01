import { sql } from "kysely";
import {
  type ComparedPeriod,
  type Comparison,
  compareCustomer,
  comparisonOf,
  ourCycles,
  reachOf,
  spansOf,
  type TheirInvoice,
} from "../../domain/comparison/index.js";
import type { Invoice } from "../../domain/invoicing/index.js";
import { type Decimal, grouped } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { customerBatches, invoicesOf } from "../invoicing/index.js";
import type { Needs } from "../needs.js";

export interface ComparisonRequest {
  readonly invoices: readonly TheirInvoice[];
  readonly tolerance: Decimal;
  readonly onlyListed: boolean;
}

/** It changes nothing. Each batch of customers is read in a snapshot of its own. */
export async function compareInvoices(
  runtime: Needs<"catalogs" | "db">,
  { invoices, tolerance, onlyListed }: ComparisonRequest,
  onProgress?: (customers: number) => Promise<void>,
): Promise<Comparison> {
  const { db } = runtime;
  const customerOf = await customerFinder(db, invoices);
  const theirs = grouped(invoices, ({ customer }) => customerOf(customer));
  const rules = { tolerance, expected: onlyListed ? [] : spansOf(invoices) };
  const span = reachOf(invoices);
  const periods: ComparedPeriod[][] = [];
  let done = 0;
  for await (const batch of customerBatches(db)) {
    const customers = batch.filter((customer) => !onlyListed || theirs.has(customer));
    const ours: { invoice: Invoice; timezone: string }[] = [];
    await db.transaction(
      async (tx) => {
        for await (const each of invoicesOf(runtime, tx, { customers, span, wholeCycles: true })) ours.push(each);
      },
      { snapshot: true },
    );
    const byCustomer = grouped(ours, ({ invoice }) => invoice.customer);
    for (const customer of customers) {
      periods.push(
        compareCustomer(customer, ourCycles(byCustomer.get(customer) ?? []), theirs.get(customer) ?? [], rules),
      );
      theirs.delete(customer);
    }
    done += batch.length;
    await onProgress?.(done);
  }
  for (const [customer, own] of theirs) periods.push(compareCustomer(customer, undefined, own, rules));
  return comparisonOf(periods.flat(), tolerance);
}

/**
 * A name is a customer's id, or else the Stripe id of exactly one, or else the id of exactly one in another letter case
 * or without the leading zeros that a spreadsheet drops.
 */
async function customerFinder(db: Sql, invoices: readonly TheirInvoice[]): Promise<(name: string) => string> {
  const names = [...new Set(invoices.map(({ customer }) => customer))];
  const known = await builder(db)
    .selectFrom("accounts")
    .select("customer")
    .where("customer", "=", anyOf(names))
    .execute();
  const ids = new Set(known.map(({ customer }) => customer));
  if (ids.size === names.length) return (name) => name;
  const all = await builder(db)
    .selectFrom("accounts")
    .select(["customer", sql<string | null>`profile->'billing'->>'stripeCustomerId'`.as("stripeId")])
    .execute();
  const byStripeId = grouped(all, ({ stripeId }) => stripeId);
  const loosely = (name: string): string => name.toLowerCase().replace(/^0+(?=\d+$)/, "");
  const byLooseId = grouped(all, ({ customer }) => loosely(customer));
  return (name) => {
    const [only, rival] = ids.has(name) ? [] : (byStripeId.get(name) ?? byLooseId.get(loosely(name)) ?? []);
    return only && !rival ? only.customer : name;
  };
}
