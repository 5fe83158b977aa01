import { sql } from "kysely";
import { type Invoice, type LegalInvoice, storedInvoice } from "../../domain/invoicing/index.js";
import {
  amountDue,
  correctedIds,
  type PaymentStatus,
  paymentStatusOf,
  type Settlement,
  type Standing,
} from "../../domain/payments/index.js";
import { decimal, formatDecimal, formatInstant, grouped, isUuid, MeterlineError } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";

/** An invoice as it is read. Its payment is no part of the document, which never changes. */
export type WithPaymentStatus<Read = LegalInvoice> = Read & { readonly paymentStatus: PaymentStatus };

async function settlementsOf(db: Sql, ids: readonly string[]): Promise<Map<string, Settlement[]>> {
  if (ids.length === 0) return new Map();
  const rows = await builder(db)
    .selectFrom("payments")
    .select([
      "invoice_id as invoiceId",
      "id",
      "kind",
      "amount",
      "other_invoice_id as other",
      "occurred_at as occurredUs",
    ])
    .$narrowType<{ kind: Settlement["kind"] }>()
    .where("invoice_id", "=", anyOf(ids))
    .orderBy("occurred_at")
    .orderBy("id")
    .execute();
  return grouped(
    rows.map(({ other, ...row }) => ({ ...row, amount: decimal(row.amount), otherInvoiceId: other ?? undefined })),
    ({ invoiceId }) => invoiceId,
  );
}

export async function withPaymentStatus<Read extends Pick<LegalInvoice, "id" | "status" | "totalWithTax">>(
  db: Sql,
  invoices: readonly Read[],
): Promise<WithPaymentStatus<Read>[]> {
  const settlements = await settlementsOf(
    db,
    invoices.flatMap(({ id, status }) => (status === "final" ? id : [])),
  );
  return invoices.map((invoice) => {
    const standing = { total: decimal(invoice.totalWithTax), settlements: settlements.get(invoice.id) ?? [] };
    return { ...invoice, paymentStatus: invoice.status === "final" ? paymentStatusOf(standing) : "unpaid" };
  });
}

/** Of the invoices that have their numbers, in the order of the ids. */
export async function readStandings(db: Sql, ids: readonly string[]): Promise<Standing[]> {
  const from = (table: "invoices" | "numbered_invoices") =>
    builder(db)
      .selectFrom(table)
      .select(["id", "customer", sql<string>`document->>'currency'`.as("currency")])
      .select(sql<string>`coalesce(document->>'totalWithTax', document->>'total')`.as("total"))
      .where("id", "=", anyOf(ids));
  const rows = new Map((await from("invoices").unionAll(from("numbered_invoices")).execute()).map((r) => [r.id, r]));
  const settlements = await settlementsOf(db, ids);
  return ids.flatMap((id) => {
    const row = rows.get(id);
    return row ? { ...row, total: decimal(row.total), settlements: settlements.get(id) ?? [] } : [];
  });
}

export async function readStanding(db: Sql, id: string): Promise<Standing> {
  return (await readStandings(db, [id]))[0] as Standing;
}

export async function payableInvoice(db: Sql, id: string): Promise<LegalInvoice> {
  const finals = builder(db).selectFrom("invoices").select("document");
  const [row] = isUuid(id) ? await finals.where("id", "=", id).execute() : [];
  if (row) return storedInvoice(row.document as Invoice);
  const periods = builder(db).selectFrom("periods").select("id").where(sql<boolean>`book = 0 and invoiced`);
  const [draft] = isUuid(id) ? await periods.where("id", "=", id).execute() : [];
  if (draft) throw new MeterlineError("notFinal", `The invoice ${id} is still a draft`);
  throw new MeterlineError("notFound", `There is no invoice ${id}`);
}

/** What a negative invoice may lower, in order: those that it corrects, then those that they deducted, such as an advance. */
export async function creditTargets(db: Sql, note: LegalInvoice): Promise<string[]> {
  const ids = correctedIds(note);
  const rows = await builder(db).selectFrom("invoices").select("document").where("id", "=", anyOf(ids)).execute();
  const deducted = rows.flatMap(({ document }) => (document as Invoice).lines.flatMap(({ deducts }) => deducts ?? []));
  return [...new Set([...ids, ...deducted.sort()])];
}

/** Take it before reading a standing to add to. It is the customer's, since a credit changes two invoices. */
export async function lockStandings(tx: Sql, customer: string): Promise<void> {
  await tx.query("select pg_advisory_xact_lock(hashtext(current_schema() || ' payments'), hashtext($1))", [customer]);
}

/** Under `lockStandings`. One that the invoice has already is passed over. */
export async function addSettlements(
  tx: Sql,
  { customer, currency }: Pick<Standing, "customer" | "currency">,
  settlements: readonly Settlement[],
  nowUs: number,
): Promise<void> {
  if (settlements.length === 0) return;
  await insertRows(
    tx,
    "payments",
    settlements,
    {
      invoice_id: ["uuid", ({ invoiceId }) => invoiceId],
      id: ["text", ({ id }) => id],
      kind: ["text", ({ kind }) => kind],
      customer: ["text", () => customer],
      currency: ["text", () => currency],
      amount: ["numeric", ({ amount }) => formatDecimal(amount)],
      other_invoice_id: ["uuid", ({ otherInvoiceId }) => otherInvoiceId ?? null],
      occurred_at: ["timestamptz", ({ occurredUs }) => formatInstant(occurredUs)],
      created_at: ["timestamptz", () => formatInstant(nowUs)],
    },
    "on conflict do nothing",
  );
  for (const standing of await readStandings(tx, [...new Set(settlements.map(({ invoiceId }) => invoiceId))])) {
    const open = amountDue(standing) > 0n;
    await builder(tx).updateTable("receivables").set({ open }).where("invoice_id", "=", standing.id).execute();
  }
}
