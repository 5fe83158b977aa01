import { z } from "zod";
import { type Account, type Journal, type Period, seedOf } from "../accounts/index.js";
import { checkMoney, type Item, lineTextSchema, ownInvoice, requestText } from "../contracts/index.js";
import { nameSchema, positiveSchema } from "../documents/index.js";
import { type Decimal, decimal, formatMoney, MeterlineError, max, min, parseInstant, sumOf } from "../values/index.js";
import type { Invoice, InvoiceLine } from "./invoice.js";

export const creditNoteRequestSchema = z.strictObject({
  id: nameSchema,
  amount: positiveSchema.nullish().describe("Before tax. By default all that is left of the invoice"),
  reason: lineTextSchema,
});

export type CreditNoteRequest = z.output<typeof creditNoteRequestSchema>;

/** A final invoice, and what has been given back of it. */
export interface Creditable {
  readonly invoice: Invoice;
  readonly period: Period;
  /** The payer's other invoices that may bear on it, drafts too. */
  readonly later: readonly Invoice[];
  /** From `Settler.shiftsFor`. */
  readonly shifts?: { readonly closed: Decimal; readonly pending: Decimal };
  /** All the customer's. */
  readonly notes: readonly Item[];
  /** Where it is the invoice of a prepaid commitment: what is unused of that. */
  readonly unused?: { readonly commitment: string; readonly amount: Decimal };
}

/** The item, and whether it leaves nothing of the invoice. */
export function creditNoteOf(
  journal: Journal,
  account: Account,
  of: Creditable,
  request: CreditNoteRequest,
): { item: Item; isWhole: boolean } {
  const { invoice, period, later, notes, unused, shifts = { closed: 0n, pending: 0n } } = of;
  const { currency } = invoice;
  const family = period.cycleId ?? period.id;
  const own = sumOf(notes, ({ note, amount }) => (note?.invoiceId === invoice.id ? amount : 0n));
  const corrected = sumOf(later, (each) => givenBackBy(each, family, period)) + shifts.closed + shifts.pending;
  const left = max(decimal(invoice.total) + min(corrected, 0n) + own, 0n);
  const amount = request.amount ?? left;
  checkMoney("amount", amount, currency);
  if (amount > left || left === 0n) {
    const [asked, rest] = [formatMoney(amount, currency), formatMoney(left, currency)];
    const why =
      left === 0n ? "Nothing is left to credit" : `A credit note of ${asked} is more than the ${rest} that is left`;
    throw new MeterlineError(
      "creditNoteConflict",
      `${why} of invoice ${invoice.number}, whose total is ${invoice.total}`,
    );
  }
  const open = later.filter(({ held }) => held !== undefined);
  const pending = sumOf(open, (each) => givenBackBy(each, family)) + shifts.pending;
  const takesBack = unused && { ...unused, amount: min(unused.amount, amount) };
  const name = { kind: "creditNote", id: request.id } as const;
  const [fromUs, toUs] = [parseInstant(invoice.periodStart) as number, parseInstant(invoice.periodEnd) as number];
  const seed = ownInvoice(journal, account, name, {
    kind: "creditNote",
    currency,
    fromUs,
    toUs: Math.max(toUs, fromUs + 1),
  });
  const { payer, timezone, catalogVersion } = seedOf(period);
  const item: Item = {
    ...name,
    customer: account.customer,
    amount: -amount,
    description: request.reason,
    timeUs: journal.nowUs,
    createdUs: journal.nowUs,
    period: { ...seed, payer, timezone, catalogVersion },
    request: requestText({ ...request, invoice: invoice.id }),
    note: { invoiceId: invoice.id, family, pending, ...(takesBack && { takesBack }) },
  };
  return { item, isWhole: amount === left };
}

/**
 * What a later invoice changes of a period, or of its advance and threshold invoices, less what credit notes absorb.
 * `only` leaves out the refunds of the other kind of invoice.
 */
function givenBackBy({ id, kind, lines }: Invoice, family: string, only?: Period): Decimal {
  if (kind === "creditNote" && lines.every((line) => line.corrects === undefined)) return 0n;
  const sum = (holds: (line: InvoiceLine) => boolean): Decimal =>
    sumOf(lines, (line) => (holds(line) ? decimal(line.amount) : 0n));
  const corrections = sum(({ corrects }) => corrects !== undefined && [family, only?.id].includes(corrects.invoiceId));
  if (id !== family || only?.id === family) return corrections;
  const own = (line: InvoiceLine): boolean =>
    !line.corrects && !line.customer && !line.commitment && line.kind !== "oneOff";
  const fees = min(
    sum((line) => own(line) && line.kind === "fee"),
    0n,
  );
  const usage = min(
    sum((line) => own(line) && line.kind !== "fee"),
    0n,
  );
  return corrections + (only?.kind === "threshold" ? 0n : fees) + (only?.kind === "advance" ? 0n : usage);
}
