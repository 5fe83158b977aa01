import { sql } from "kysely";
import type { Account } from "../../domain/accounts/index.js";
import { type Invoice, storedInvoice } from "../../domain/invoicing/index.js";
import type { Interval } from "../../domain/values/index.js";
import { anyOf, builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { LIVE_BOOK } from "../accounts/index.js";
import type { Needs } from "../needs.js";
import { buildDrafts } from "./drafts.js";

const INVOICES_PER_READ = 200;
const CUSTOMERS_PER_BATCH = 200;
const PERIODS_PER_BATCH = 2500;

export interface InvoiceFilter {
  readonly customers: readonly string[];
  /** Only periods that reach into it. */
  readonly span?: Interval;
  /** With those, every invoice that starts in one of their cycles. */
  readonly wholeCycles?: boolean;
}

/** Every customer after `start`, by id, in batches that have a bounded number of periods unless one customer has more. */
export async function* customerBatches(db: Sql, start = ""): AsyncGenerator<string[]> {
  for (let after = start; ; ) {
    const rows = await builder(db)
      .selectFrom("accounts as a")
      .select("customer")
      .select(
        sql<number>`(select count(*) from periods where book = 0 and customer = a.customer)
          + (select count(*) from periods where book = 0 and payer = a.customer and kind = 'cycle')`.as("size"),
      )
      .where("customer", ">", after)
      .orderBy("customer")
      .limit(CUSTOMERS_PER_BATCH)
      .execute();
    if (rows.length === 0) return;
    const batch: string[] = [];
    let periods = 0;
    for (const { customer, size } of rows) {
      if (periods >= PERIODS_PER_BATCH) break;
      batch.push(customer);
      periods += size;
      after = customer;
    }
    yield batch;
  }
}

/** In a snapshot: the final invoices and drafts that are addressed to these customers, each with its period's time zone. */
export async function* invoicesOf(
  runtime: Needs<"catalogs">,
  tx: Sql,
  { customers, span, wholeCycles }: InvoiceFilter,
  onPosted?: (account: Account) => void,
): AsyncGenerator<{ invoice: Invoice; timezone: string }> {
  const names = anyOf(customers);
  let listed = builder(tx)
    .selectFrom("periods")
    .select(["id", "customer", "start_at as startUs", "timezone"])
    .select(sql<boolean>`invoiced and (not retired or carried_facts > 0 or owes)`.as("hasDraft"))
    .where("book", "=", sql.lit(LIVE_BOOK))
    .where(sql<boolean>`((customer = ${names} and payer is null) or (payer = ${names} and kind <> 'cycle'))`);
  if (span) {
    const [from, to] = [instant(span.fromUs), instant(span.toUs)];
    const isInCycle = sql`kind <> 'cycle' and exists (
      select from periods c
      where c.book = 0 and c.customer = coalesce(periods.payer, periods.customer) and c.kind = 'cycle'
        and c.end_at >= ${from} and c.start_at < ${to} and c.start_at <= periods.start_at and periods.start_at < c.end_at)`;
    listed = listed.where(
      sql<boolean>`(end_at >= ${from} and start_at < ${to} or ${wholeCycles ? isInCycle : sql`false`})`,
    );
  }
  const periods = await listed.orderBy(sql`customer, start_at, id`).execute();
  for (let start = 0; start < periods.length; start += INVOICES_PER_READ) {
    const some = periods.slice(start, start + INVOICES_PER_READ);
    const rows = await builder(tx)
      .selectFrom("invoices")
      .select(["id", "document"])
      .where("id", "=", anyOf(some.map(({ id }) => id)))
      .execute();
    const finals = new Map(rows.map(({ id, document }) => [id, storedInvoice(document as Invoice)]));
    const open = some.filter(({ id, hasDraft }) => hasDraft && !finals.has(id));
    const drafts = await buildDrafts(runtime, tx, open, { onPosted });
    for (const { id, timezone } of some) {
      const invoice = finals.get(id) ?? drafts.get(id);
      if (invoice) yield { invoice, timezone };
    }
  }
}
