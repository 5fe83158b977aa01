import { divideHalfEven, type Interval, roundMoney } from "../values/index.js";
import type { BookedInvoice, BookedPayment, Books } from "./books.js";
import { boughtCreditPostings } from "./bought-credit.js";
import { earningsOf } from "./earnings.js";
import { dayAt } from "./month.js";
import type { Heading, LedgerAccount, Posting } from "./posting.js";
import { Spreader } from "./spread.js";

export { isBought } from "./bought-credit.js";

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
  const earnings = earningsOf(books, window);
  return [
    ...earnings.postings,
    ...boughtCreditPostings(books, earnings, window, nowUs),
    ...books.invoices.flatMap((invoice) => issued(invoice, invoices.get(invoice.against ?? ""), window)),
    ...books.payments.flatMap((payment) => settled(payment, invoices.get(payment.invoiceId))),
  ].filter(({ atUs, amount }) => amount !== 0n && dayAt(atUs) <= nowUs);
}

function issued(invoice: BookedInvoice, against: BookedInvoice | undefined, window: Interval): Posting[] {
  const { id, kind, currency, issuedUs: atUs, total, tax } = invoice;
  if (atUs === undefined) return [];
  const heading: Heading = { currency, invoice: id, cause: "invoice" };
  const postings: Posting[] = [
    { ...heading, atUs, debit: "receivable", credit: BILLS[kind], amount: total },
    { ...heading, atUs, debit: "receivable", credit: "taxPayable", amount: tax },
  ];
  const fee = against?.kind === "advance" ? against.lines.find((line) => line.kind === "fee") : undefined;
  if (!fee) return postings;
  // What it gives back of time that is still to come lowers the revenue of that time.
  const later = new Spreader(currency, window).overTime(total, fee.span).filter(({ dayUs }) => dayUs > atUs);
  for (const { dayUs, amount } of later) {
    postings.push(
      { ...heading, atUs, debit: "revenue", credit: "deferred", amount },
      { ...heading, cause: "earned", atUs: dayUs, debit: "deferred", credit: "revenue", amount },
    );
  }
  return postings;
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
