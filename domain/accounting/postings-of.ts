import { divideHalfEven, type Interval, roundMoney } from "../values/index.js";
import type { BookedInvoice, BookedPayment, Books } from "./books.js";
import { boughtCreditPostings } from "./bought-credit.js";
import { coveredDays } from "./covered-days.js";
import { creditNotePostings } from "./credit-notes.js";
import { lapsePostings } from "./deferred.js";
import { earningPostings } from "./earnings.js";
import { dayAt } from "./month.js";
import type { Heading, LedgerAccount, Posting } from "./posting.js";
import { noteOn, partFinder } from "./revenue-part.js";
import { sourcesOf } from "./sources.js";

export { isFollowed } from "./bought-credit.js";

/** What an invoice's total is taken from. */
const BILLS: Readonly<Record<BookedInvoice["kind"], LedgerAccount>> = {
  cycle: "unbilled",
  threshold: "unbilled",
  oneOff: "unbilled",
  advance: "deferred",
  creditNote: "revenue",
};

/** All that the customer's journal should hold up to today. Outside `window` only the sums are right, not the days. */
export function postingsOf(books: Books, window: Interval, nowUs: number): Posting[] {
  const invoices = new Map(books.invoices.map((invoice) => [invoice.id, invoice]));
  const sources = sourcesOf(books, window);
  const covered = coveredDays(books, sources);
  const partOf = partFinder(books);
  return [
    ...earningPostings(books, sources.values(), covered, partOf),
    ...boughtCreditPostings(books, sources, covered, { window, nowUs, partOf }),
    ...lapsePostings(books),
    ...books.invoices.flatMap((invoice) => issued(invoice, invoices)),
    ...creditNotePostings(books, window),
    ...books.payments.flatMap((payment) => settled(payment, invoices.get(payment.invoiceId))),
  ].filter(({ atUs, amount }) => amount !== 0n && dayAt(atUs) <= nowUs);
}

function issued(
  { id, kind, currency, issuedUs: atUs, total, tax }: BookedInvoice,
  invoices: ReadonlyMap<string, BookedInvoice>,
): Posting[] {
  if (atUs === undefined) return [];
  const heading: Heading = { currency, invoice: id, cause: "invoice", part: noteOn(id, invoices) };
  return [
    { ...heading, atUs, debit: "receivable", credit: BILLS[kind], amount: total },
    { ...heading, atUs, debit: "receivable", credit: "taxPayable", amount: tax },
  ];
}

function settled(
  { invoiceId, kind, currency, amount, occurredUs: atUs }: BookedPayment,
  invoice: BookedInvoice | undefined,
): Posting[] {
  const side = { currency, invoice: invoiceId, cause: kind, atUs, credit: "receivable" } as const;
  if (kind === "payment") return [{ ...side, debit: "cash", amount }];
  const whole = invoice ? invoice.total + invoice.tax : 0n;
  const tax = invoice && whole > 0n ? roundMoney(divideHalfEven(amount * invoice.tax, whole), currency) : 0n;
  return [
    { ...side, debit: "writtenOff", amount: amount - tax },
    { ...side, debit: "taxPayable", amount: tax },
  ];
}
