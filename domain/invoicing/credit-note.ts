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
  const shifted = shifts.closed + shifts.pending;
  const corrected =
    period.cycleId === null
      ? sumOf(later, (each) => correctionsBy(each, family) + absorbedOn(each, family, notes)) + shifted
      : givenBackOfSide(of, shifted);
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
  const pending = sumOf(open, (each) => givenBackBy(each, family) + absorbedOn(each, family, notes)) + shifts.pending;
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

/** What a later invoice changes of a period, or of its advance and threshold invoices. */
function givenBackBy(invoice: Invoice, family: string): Decimal {
  const { fees, usage } = invoice.id === family ? partsOf(invoice) : { fees: 0n, usage: 0n };
  return correctionsBy(invoice, family) + min(fees, 0n) + min(usage, 0n);
}

/** Corrections to a cycle come off its own invoice first, then off its threshold invoices, and last off its advance. */
function givenBackOfSide({ invoice, period, later, notes }: Creditable, shifted: Decimal): Decimal {
  const family = period.cycleId as string;
  const cycle = later.find(({ id }) => id === family);
  const { fees, usage } = cycle ? partsOf(cycle) : { fees: 0n, usage: 0n };
  const isAdvance = period.kind === "advance";
  const thresholds = isAdvance
    ? -sumOf(cycle?.lines ?? [], (line) => (line.kind === "threshold" ? decimal(line.amount) : 0n))
    : 0n;
  const noted = sumOf(notes, ({ note, amount }) => {
    const isEarlier = isAdvance ? note?.invoiceId !== invoice.id : note?.invoiceId === family;
    return note?.family === family && isEarlier ? amount : 0n;
  });
  const before = max(max(fees, 0n) + (isAdvance ? usage + thresholds : max(usage, 0n)) + noted, 0n);
  const corrections = sumOf(later, (each) => correctionsBy(each, family)) + shifted;
  const absorbed = sumOf(later, (each) => absorbedOn(each, family, notes));
  return min(corrections + before, 0n) + min(isAdvance ? fees : usage, 0n) + absorbed;
}

function correctionsBy({ lines }: Invoice, family: string): Decimal {
  return sumOf(lines, ({ kind, corrects, amount }) =>
    kind !== "creditNote" && corrects?.invoiceId === family ? decimal(amount) : 0n,
  );
}

/** What it does not give back, since credit notes have: those against the period, or against an invoice that it deducts. */
function absorbedOn({ lines }: Invoice, family: string, notes: readonly Item[]): Decimal {
  const noted = new Set(notes.flatMap(({ note }) => (note?.family === family ? note.invoiceId : [])));
  return sumOf(lines, ({ kind, corrects, amount }) =>
    kind === "creditNote" && noted.has(corrects?.invoiceId ?? "") ? decimal(amount) : 0n,
  );
}

/** What a cycle's invoice bills for its own fees, and for the usage of its tree, after what it deducts. */
function partsOf({ lines }: Invoice): { fees: Decimal; usage: Decimal } {
  const sum = (holds: (line: InvoiceLine) => boolean): Decimal =>
    sumOf(lines, (line) => (!line.corrects && holds(line) ? decimal(line.amount) : 0n));
  const usage = sum(({ kind, customer }) => !!customer || !["fee", "oneOff", "trueUp", "threshold"].includes(kind));
  return {
    fees: sum(({ kind, customer }) => kind === "fee" && !customer),
    usage: max(usage, 0n) + sum(({ kind }) => kind === "threshold"),
  };
}
