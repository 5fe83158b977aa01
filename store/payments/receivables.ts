import { sql } from "kysely";
import type { LegalInvoice } from "../../domain/invoicing/index.js";
import { applyCredit, STRIPE_PREFIX } from "../../domain/payments/index.js";
import { decimal } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { upsertRows } from "../../infra/db/rows.js";
import type { Needs } from "../needs.js";
import { queueInvoices } from "./push-queue.js";
import { wakePushes } from "./push-rows.js";
import { addSettlements, creditTargets, lockStandings, readStanding, readStandings } from "./standings.js";

/**
 * In the transaction that has numbered these invoices, so that the ledger has it all in one entry: each falls due,
 * lowers what is owed on those that it corrects, and is queued for Stripe.
 */
export async function openReceivables(
  { clock, config }: Needs<"clock" | "config">,
  tx: Sql,
  invoices: readonly LegalInvoice[],
): Promise<void> {
  const nowUs = clock.nowUs();
  const owed = invoices.filter(({ totalWithTax, dueAt }) => decimal(totalWithTax) > 0n && dueAt !== null);
  // A database that had gone back unnoticed may have numbered one before.
  await upsertRows(
    tx,
    "receivables",
    owed,
    { invoice_id: ["uuid", ({ id }) => id] },
    {
      customer: ["text", ({ customer }) => customer],
      due_at: ["timestamptz", ({ dueAt }) => dueAt],
    },
  );
  for (const note of invoices.filter(({ totalWithTax }) => decimal(totalWithTax) < 0n)) await credit(tx, note, nowUs);
  const paid = await payTopUps(tx, owed, nowUs);
  const unpaid = invoices.filter(({ id }) => !paid.has(id));
  await queueInvoices({ clock, config }, tx, unpaid);
}

/** A top-up's invoice comes after its charge. Returns the ids of those invoices. */
async function payTopUps(tx: Sql, invoices: readonly LegalInvoice[], nowUs: number): Promise<Set<string>> {
  const charges = await builder(tx)
    .selectFrom("stripe_pushes")
    .select(["invoice_id as invoiceId", "stripe_id", sql<string>`amount + tax`.as("charged")])
    .where("invoice_id", "=", anyOf(invoices.map(({ id }) => id)))
    .$narrowType<{ invoiceId: string }>()
    .execute();
  for (const { invoiceId, stripe_id, charged } of charges) {
    const invoice = invoices.find(({ id }) => id === invoiceId) as LegalInvoice;
    const payment = { invoiceId, id: STRIPE_PREFIX + stripe_id, amount: decimal(charged), occurredUs: nowUs };
    await lockStandings(tx, invoice.customer);
    await addSettlements(tx, invoice, [{ ...payment, kind: "payment" }], nowUs);
  }
  return new Set(charges.map(({ invoiceId }) => invoiceId));
}

async function credit(tx: Sql, note: LegalInvoice, nowUs: number): Promise<void> {
  const named = await creditTargets(tx, note);
  if (named.length === 0) return;
  await lockStandings(tx, note.customer);
  const rows = await builder(tx)
    .selectFrom("receivables")
    .select("invoice_id")
    .where("invoice_id", "=", anyOf(named))
    .execute();
  // An invoice from before payments were kept only seems unpaid, and must not swallow the credit of an adjustment.
  const ids = named.filter((id) => id === note.corrects?.invoiceId || rows.some((row) => row.invoice_id === id));
  const settlements = applyCredit(await readStanding(tx, note.id), await readStandings(tx, ids), nowUs);
  await addSettlements(tx, note, settlements, nowUs);
  await wakePushes(tx, ids);
}
