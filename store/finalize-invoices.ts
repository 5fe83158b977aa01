import type { Invoice } from "../domain/invoicing/invoice.js";
import { decimal } from "../domain/values/decimal.js";
import { invariant } from "../domain/values/error.js";
import { formatInstant } from "../domain/values/instant.js";
import type { Sql } from "../infra/db/database.js";
import { insertRows } from "../infra/db/rows.js";
import { buildDrafts, type InvoiceRef } from "./invoices.js";
import type { Runtime } from "./runtime.js";
import { queueWebhooks } from "./webhook-deliveries.js";

/** A closed period whose invoice is not final yet. Both counts include its `periodClosed` fact. */
export interface AwaitedInvoice extends InvoiceRef {
  readonly expectedFacts: number;
  readonly storedFacts: number;
}

/** By customer, then in the order in which they were closed. */
export function findAwaited(
  sql: Sql,
  from: { readonly customer: string } | { readonly after: string },
  limit: number,
): Promise<AwaitedInvoice[]> {
  const [operator, customer] = "after" in from ? [">", from.after] : ["=", from.customer];
  return sql.query<AwaitedInvoice>(
    `select id, customer, start_at as "startUs", fact_count + 1 as "expectedFacts",
            (select coalesce(sum((select t.facts from fact_totals t where t.context_id = c.id)), 0)::bigint
             from fact_contexts c where c.customer = a.customer and c.invoice_id = a.id) as "storedFacts"
     from (select * from awaited_invoices where customer ${operator} $1 order by customer, position limit $2) a
     order by customer, position`,
    [customer, limit],
  );
}

/**
 * Those whose facts are all stored. An adjustment is reckoned against invoices that were closed before its own, so
 * one invoice that lacks a fact holds back its customer's later ones.
 */
export function completeOf(awaited: readonly AwaitedInvoice[]): AwaitedInvoice[] {
  const waiting = new Set<string>();
  return awaited.filter(({ customer, storedFacts, expectedFacts }) => {
    if (storedFacts < expectedFacts) waiting.add(customer);
    return !waiting.has(customer);
  });
}

/** Numbers and stores these complete invoices, in order, except those that another process has finalized meanwhile. */
export async function finalizeInvoices(runtime: Runtime, complete: readonly AwaitedInvoice[]): Promise<void> {
  if (complete.length === 0) return;
  const { db, clock, catalogs } = runtime;
  for (const { id, storedFacts, expectedFacts } of complete) {
    invariant(storedFacts === expectedFacts, `invoice ${id} has ${expectedFacts} facts, not ${storedFacts}`);
  }
  const drafts = await db.transaction((tx) => buildDrafts(runtime, tx, complete), { snapshot: true });
  await db.transaction(async (tx) => {
    const [counter] = await tx.query<{ last: number }>("select last from invoice_counter for update");
    invariant(counter, "there is an invoice counter");
    const claimed = await tx.query<{ id: string }>(
      "delete from awaited_invoices where id = any($1::uuid[]) returning id",
      [complete.map(({ id }) => id)],
    );
    const ids = new Set(claimed.map(({ id }) => id));
    const nowUs = clock.nowUs();
    const finalizedAt = formatInstant(nowUs);
    const invoices = complete
      .filter(({ id }) => ids.has(id))
      .map(({ id }, index): Invoice => {
        const draft = drafts.get(id) as Invoice;
        const creditNote = decimal(draft.total) < 0n;
        return { ...draft, status: "final", number: counter.last + index + 1, finalizedAt, creditNote };
      });
    await insertRows(tx, "invoices", invoices, {
      id: ["uuid", (invoice) => invoice.id],
      number: ["bigint", (invoice) => invoice.number],
      customer: ["text", (invoice) => invoice.customer],
      finalized_at: ["timestamptz", () => finalizedAt],
      document: ["json", (invoice) => JSON.stringify(invoice)],
    });
    await tx.query("update invoice_counter set last = last + $1", [invoices.length]);
    const notifications = invoices.map((data) => ({ type: "invoice.finalized" as const, key: data.id, data }));
    await queueWebhooks(tx, await catalogs.load(tx), notifications, nowUs);
  });
}
