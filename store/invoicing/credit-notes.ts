import { sql } from "kysely";
import type { Account, Period } from "../../domain/accounts/index.js";
import { requestText, unusedOf } from "../../domain/contracts/index.js";
import { type CreditNoteRequest, creditNoteOf, type Invoice, storedInvoice } from "../../domain/invoicing/index.js";
import { isUuid, MeterlineError } from "../../domain/values/index.js";
import { revoke } from "../../domain/wallet/index.js";
import { anyOf, builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts } from "../accounts/index.js";
import { addItem, loadItems } from "../contracts/index.js";
import { recallInTree } from "../enforcement/index.js";
import type { Needs } from "../needs.js";
import { awaitFactSink } from "./barrier.js";
import { buildDrafts, settlerOf } from "./drafts.js";

/** Enters a credit note, and returns the id of its invoice, which is asked to be finalized. */
export async function enterCreditNote(
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
  invoiceId: string,
  request: CreditNoteRequest,
): Promise<string> {
  const { customer, invoice } = await finalInvoice(runtime.db, invoiceId);
  // Drafts have their corrections from the stored facts.
  await awaitFactSink(runtime);
  return runtime.db.transaction((tx) =>
    changeAccounts(runtime, tx, { customers: [customer] }, async (journal, accounts) => {
      const account = accounts.get(customer) as Account;
      const items = await loadItems(tx, [customer], [invoiceId]);
      const notes = items.filter(({ note }) => note);
      const earlier = notes.find(({ id }) => id === request.id);
      if (earlier?.request === requestText({ ...request, invoice: invoiceId })) return earlier.period.id;
      if (earlier)
        throw new MeterlineError("creditNoteConflict", `The customer has a credit note ${request.id} with other terms`);

      const period = account.periods.find(({ id }) => id === invoiceId) as Period;
      const bought = items.find(
        (each) => each.period.id === invoiceId && (each.kind === "commitment" || each.kind === "grant"),
      );
      const later = await laterInvoices(runtime, tx, period);
      const settler = await settlerOf(runtime, tx, customer);
      const unused =
        settler && bought?.kind === "commitment"
          ? { commitment: bought.id, amount: unusedOf(bought.id, settler.standings(journal.nowUs)) }
          : undefined;
      const shifts = settler?.shiftsFor(period.cycleId ?? invoiceId);
      const { item, isWhole } = creditNoteOf(
        journal,
        account,
        { invoice, period, later, notes, unused, shifts },
        request,
      );
      await addItem(tx, journal, account, item);
      if (bought?.kind === "grant" && isWhole) revoke(journal, account, bought.id);
      if (bought) await recallInTree(tx, customer);
      const asked = { period_id: item.period.id, requested_at: instant(journal.nowUs) };
      await builder(tx).insertInto("finalize_requests").values(asked).execute();
      return item.period.id;
    }),
  );
}

async function finalInvoice(db: Sql, id: string): Promise<{ customer: string; invoice: Invoice }> {
  const query = builder(db)
    .selectFrom("periods")
    .leftJoin("invoices", "invoices.id", "periods.id")
    .select(["periods.customer", "document"])
    .where(sql<boolean>`book = 0 and invoiced and (payer is null or kind <> 'cycle')`);
  const row = isUuid(id) ? await query.where("periods.id", "=", id).executeTakeFirst() : undefined;
  if (row === undefined) throw new MeterlineError("notFound", `There is no invoice ${id}`);
  if (row.document === null)
    throw new MeterlineError("creditNoteConflict", "The invoice is a draft: finalize it first");
  return { customer: row.customer, invoice: storedInvoice(row.document as Invoice) };
}

/** The customer's cycles from the invoice's on that correct anything, or that deduct it. */
async function laterInvoices(
  runtime: Needs<"catalogs">,
  tx: Sql,
  { id, cycleId, account, startUs }: Period,
): Promise<Invoice[]> {
  const { customer, settles, periods } = account;
  const bearing = periods.filter(
    (each) => each.kind === "cycle" && each.invoiced && each.id !== id && each.endUs > startUs,
  );
  const refs = bearing.filter((each) => each.carriedFacts > 0 || each.id === cycleId || (settles && each.owes));
  const ids = refs.map((each) => each.id);
  const finals = await builder(tx)
    .selectFrom("invoices")
    .select(["id", "document"])
    .where("id", "=", anyOf(ids))
    .execute();
  const rest = refs
    .filter((each) => !finals.some((row) => row.id === each.id))
    .map((each) => ({ id: each.id, customer }));
  return [
    ...finals.map(({ document }) => storedInvoice(document as Invoice)),
    ...(await buildDrafts(runtime, tx, rest)).values(),
  ];
}
