import type { Invoice, LegalInvoice } from "../domain/invoicing/index.js";
import { grouped, plural, printable, table } from "./output.js";

export function shortTime(instant: string): string {
  return instant.replace("T00:00:00Z", "");
}

export function invoiceText(invoice: Invoice & Partial<LegalInvoice>): string {
  const { customer, currency, lines, unratedEvents, held, taxes = [], totalWithTax = invoice.total } = invoice;
  const title =
    invoice.status === "draft"
      ? "Draft invoice"
      : `${invoice.creditNote ? "Credit note" : "Invoice"} ${invoice.number}`;
  const rows = lines.map((line) =>
    line.meter === null
      ? [line.description, "", "", "", grouped(line.amount)]
      : [line.description, ...[line.quantity, line.covered, line.billable, line.amount].map(grouped)],
  );
  const sums: [label: string, amount: string][] = [["Total", invoice.total]];
  for (const { code, percent, amount } of taxes) sums.push([`Tax: ${code}, ${percent}%`, amount]);
  if (taxes.length > 0) sums.push(["Total with tax", totalWithTax]);
  return [
    printable(`${title} for ${customer}, ${shortTime(invoice.periodStart)} to ${shortTime(invoice.periodEnd)}`),
    table(
      ["Line", "Quantity>", "Included>", "Billable>", `${currency}>`],
      [...rows, ...sums.map(([label, amount]) => [label, "", "", "", grouped(amount)])],
    ),
    ...(unratedEvents > 0 ? [`Not billed: ${plural(unratedEvents, "unrated event")} in this period.`] : []),
    ...(held ? [printable(`Held: ${held}`)] : []),
  ].join("\n");
}

export function invoiceListText(invoices: readonly Invoice[]): string {
  if (invoices.length === 0) return "There are no invoices.";
  return table(
    ["Id", "Customer", "From", "To", "Status", "Number>", "Total>", "Currency"],
    invoices.map((invoice) => [
      invoice.id,
      invoice.customer,
      shortTime(invoice.periodStart),
      shortTime(invoice.periodEnd),
      invoice.held ? "draft (held)" : invoice.status,
      invoice.number,
      grouped(invoice.total),
      invoice.currency,
    ]),
  );
}
