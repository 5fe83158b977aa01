import type { LegalInvoice } from "../../domain/invoicing/index.js";
import { applyCredit, correctedIds } from "../../domain/payments/index.js";
import { decimal } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import type { Needs } from "../needs.js";
import { queueInvoices } from "./push-queue.js";
import { wakePushes } from "./push-rows.js";
import { addSettlements, lockStandings, readStanding, readStandings } from "./standings.js";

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
  await insertRows(tx, "receivables", owed, {
    invoice_id: ["uuid", ({ id }) => id],
    customer: ["text", ({ customer }) => customer],
    due_at: ["timestamptz", ({ dueAt }) => dueAt],
  });
  for (const note of invoices.filter(({ totalWithTax }) => decimal(totalWithTax) < 0n)) await credit(tx, note, nowUs);
  await queueInvoices({ clock, config }, tx, invoices);
}

async function credit(tx: Sql, note: LegalInvoice, nowUs: number): Promise<void> {
  const named = correctedIds(note);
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
