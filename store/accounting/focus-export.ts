import { type FocusRow, focusRows } from "../../domain/accounting/index.js";
import { localMidnight } from "../../domain/calendar/index.js";
import { type Invoice, type LegalInvoice, storedInvoice } from "../../domain/invoicing/index.js";
import { DAY_US, parseInstant } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { invoicesOf, legalInvoices } from "../invoicing/index.js";
import type { Needs } from "../needs.js";
import { batchesOf, type JournalQuery } from "./read-journal.js";

/** FOCUS requires a name. */
const NO_SELLER = "Unnamed seller";

/** The invoices and drafts whose periods start in the month, in their own time zones. */
export async function* readFocus(runtime: Needs<"catalogs" | "db">, query: JournalQuery): AsyncGenerator<FocusRow[]> {
  const { db } = runtime;
  const seller = (await runtime.catalogs.load(db)).current?.catalog.spec.seller?.name ?? NO_SELLER;
  for await (const customers of batchesOf(db, query.customer)) {
    const invoices = await db.transaction((tx) => startingIn(runtime, tx, customers, query), { snapshot: true });
    for (const invoice of invoices) yield focusRows(invoice, invoice.seller?.name ?? seller);
  }
}

async function startingIn(
  runtime: Needs<"catalogs">,
  tx: Sql,
  customers: readonly string[],
  { month }: JournalQuery,
): Promise<LegalInvoice[]> {
  const span = { fromUs: month.fromUs - DAY_US, toUs: month.toUs + DAY_US };
  const found: Invoice[] = [];
  for await (const { invoice, timezone } of invoicesOf(runtime, tx, { customers, span })) {
    const startUs = parseInstant(invoice.periodStart) as number;
    if (localMidnight(month.fromUs, timezone) <= startUs && startUs < localMidnight(month.toUs, timezone))
      found.push(invoice);
  }
  const drafts = found.filter(({ status }) => status === "draft");
  const taxed = new Map((await legalInvoices(runtime, tx, drafts)).map((draft) => [draft.id, draft]));
  return found.map((invoice) => taxed.get(invoice.id) ?? storedInvoice(invoice));
}
