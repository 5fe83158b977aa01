import type { SelectQueryBuilder } from "kysely";
import { type Invoice, storedInvoice } from "../../domain/invoicing/index.js";
import { decimal, formatInstant, invariant } from "../../domain/values/index.js";
import { anyOf, builder, type Tables } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import { closedMembers } from "../contracts/index.js";
import { historyIn } from "../history/index.js";
import { publishLedger } from "../ledger/index.js";
import type { Facilities, Needs } from "../needs.js";
import { queueWebhooks } from "../notifications/index.js";
import { openReceivables, withPaymentStatus } from "../payments/index.js";
import { buildDrafts } from "./drafts.js";
import type { InvoiceRef } from "./invoices.js";
import { legalInvoices } from "./legal-invoices.js";

const INVOICES_PER_RELEASE = 500;

/** A closed period whose invoice is not final yet. Both counts include its `periodClosed` fact, and its members' facts. */
export interface AwaitedInvoice extends InvoiceRef {
  readonly expectedFacts: number;
  readonly storedFacts: number;
}

/** By customer, then in the order in which they were closed. */
export async function findAwaited(
  sql: Sql,
  from: { readonly customer: string } | { readonly after: string },
  limit: number,
): Promise<AwaitedInvoice[]> {
  const addressedTo = (payer: string): SelectQueryBuilder<Tables, "periods", { id: string }> =>
    builder(sql)
      .selectFrom("periods")
      .select("id")
      .where("book", "=", 0)
      .where("payer", "=", payer)
      .where("kind", "<>", "cycle");
  const awaited = await builder(sql)
    .selectFrom("awaited_invoices")
    .select((eb) => ["id", "customer", "start_at as startUs", eb("fact_count", "+", 1).as("expectedFacts")])
    .where((eb) =>
      "after" in from
        ? eb("customer", ">", from.after)
        : eb.or([eb("customer", "=", from.customer), eb("id", "in", addressedTo(from.customer))]),
    )
    .orderBy("customer")
    .orderBy("position")
    .limit(limit)
    .execute();
  const members = await closedMembers(
    sql,
    awaited.map(({ id }) => id),
  );
  const stored = await historyIn(sql).totals.countBilled([...awaited, ...members]);
  const invoices = new Map(
    awaited.map((invoice, index) => [invoice.id, { ...invoice, storedFacts: stored[index] ?? 0 }]),
  );
  for (const [index, { hostId, factCount }] of members.entries()) {
    const host = invoices.get(hostId) as { expectedFacts: number; storedFacts: number };
    host.expectedFacts += factCount + 1;
    host.storedFacts += stored[awaited.length + index] ?? 0;
  }
  return [...invoices.values()];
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

/**
 * Numbers these complete invoices, in order, except those that another process has numbered meanwhile. They become
 * final once the ledger's topic has them, so no restore can take back an invoice that anyone has seen.
 */
export async function finalizeInvoices(runtime: Facilities, complete: readonly AwaitedInvoice[]): Promise<void> {
  if (complete.length === 0) return;
  const { db } = runtime;
  for (const { id, storedFacts, expectedFacts } of complete) {
    invariant(storedFacts === expectedFacts, `invoice ${id} has ${expectedFacts} facts, not ${storedFacts}`);
  }
  await numberInvoices(runtime, await unnumbered(db, complete));
  const upTo = await builder(db)
    .selectFrom(["invoice_counter", "ledger"])
    .select(["last_number as number", "last_sequence as entry"])
    .executeTakeFirst();
  invariant(upTo, "there is an invoice counter");
  await publishLedger(runtime);
  await releaseInvoices(runtime, upTo);
}

async function unnumbered(sql: Sql, refs: readonly InvoiceRef[]): Promise<InvoiceRef[]> {
  const rows = await builder(sql)
    .selectFrom("awaited_invoices as a")
    .select("id")
    .where("id", "=", anyOf(refs.map(({ id }) => id)))
    .where((eb) =>
      eb.not(eb.exists(eb.selectFrom("numbered_invoices as n").select("n.id").whereRef("n.id", "=", "a.id"))),
    )
    .execute();
  const ids = new Set(rows.map(({ id }) => id));
  return refs.filter(({ id }) => ids.has(id));
}

async function numberInvoices(runtime: Facilities, refs: readonly InvoiceRef[]): Promise<void> {
  if (refs.length === 0) return;
  const { db, clock } = runtime;
  const drafts = await db.transaction((tx) => buildDrafts(runtime, tx, refs), { snapshot: true });
  await db.transaction(async (tx) => {
    const counter = await builder(tx)
      .selectFrom("invoice_counter")
      .select("last_number as last")
      .forUpdate()
      .executeTakeFirst();
    invariant(counter, "there is an invoice counter");
    const finalizedAt = formatInstant(clock.nowUs());
    const numbered = (await unnumbered(tx, refs)).map(({ id }, index): Invoice => {
      const draft = drafts.get(id) as Invoice;
      const creditNote = decimal(draft.total) < 0n;
      return { ...draft, status: "final", number: counter.last + index + 1, finalizedAt, creditNote };
    });
    const invoices = await legalInvoices(runtime, tx, numbered);
    await insertRows(tx, "numbered_invoices", invoices, {
      id: ["uuid", (invoice) => invoice.id],
      number: ["bigint", (invoice) => invoice.number],
      customer: ["text", (invoice) => invoice.customer],
      finalized_at: ["timestamptz", () => finalizedAt],
      document: ["json", (invoice) => JSON.stringify(invoice)],
    });
    await openReceivables(runtime, tx, invoices);
    await builder(tx)
      .updateTable("invoice_counter")
      .set({ last_number: counter.last + invoices.length })
      .execute();
  });
}

/** Makes the numbered invoices up to `number` final, in order, if the ledger's topic has the entries up to `entry`. */
export async function releaseInvoices(
  { db, catalogs }: Needs<"catalogs" | "db">,
  { number, entry }: { readonly number: number; readonly entry: number },
): Promise<void> {
  for (let released = INVOICES_PER_RELEASE; released === INVOICES_PER_RELEASE; ) {
    released = await db.transaction(async (tx) => {
      await tx.query("select from invoice_counter for update");
      const rows = await tx.query<{ finalizedUs: number; document: Invoice }>(
        `with due as (
           delete from numbered_invoices where id = any(array(
             select id from numbered_invoices where number <= $1 and (select published from ledger) >= $2
             order by number limit ${INVOICES_PER_RELEASE}))
           returning *
         ), awaited as (delete from awaited_invoices where id = any(array(select id from due)))
         insert into invoices select * from due order by number returning finalized_at as "finalizedUs", document`,
        [number, entry],
      );
      const history = await catalogs.load(tx);
      for (const time of new Set(rows.map(({ finalizedUs }) => finalizedUs))) {
        const own = rows.flatMap(({ finalizedUs, document }) => (finalizedUs === time ? storedInvoice(document) : []));
        const invoices = await withPaymentStatus(tx, own);
        const notifications = invoices.map((data) => ({ type: "invoice.finalized" as const, key: data.id, data }));
        await queueWebhooks(tx, history, notifications, time);
      }
      return rows.length;
    });
  }
}
