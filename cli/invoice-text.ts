import type { Invoice, LegalInvoice } from "../domain/invoicing/index.js";
import { grouped, plural, printable, table } from "./output.js";

const NAMES: Readonly<Record<Invoice["kind"], string>> = {
  cycle: "Invoice",
  advance: "Advance invoice",
  threshold: "Threshold invoice",
  oneOff: "One-off invoice",
  creditNote: "Credit note",
};

export function shortTime(instant: string): string {
  return instant.replace("T00:00:00Z", "");
}

export function invoiceText(invoice: Invoice & Partial<LegalInvoice>): string {
  const { customer, currency, lines, unratedEvents, held, taxes = [], totalWithTax = invoice.total } = invoice;
  const name = NAMES[invoice.creditNote ? "creditNote" : invoice.kind];
  const title = invoice.status === "draft" ? `Draft ${name.toLowerCase()}` : `${name} ${invoice.number}`;
  const rows = lines.map((line) => {
    const label =
      line.customer && line.customer !== customer ? `${line.customer}: ${line.description}` : line.description;
    return line.meter === null
      ? [label, "", "", "", grouped(line.amount)]
      : [label, ...[line.quantity, line.covered, line.billable, line.amount].map(grouped)];
  });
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
    ["Id", "Customer", "From", "To", "Status", "Number>", "Total>", "Currency", "Kind"],
    invoices.map((invoice) => [
      invoice.id,
      invoice.customer,
      shortTime(invoice.periodStart),
      shortTime(invoice.periodEnd),
      invoice.held ? "draft (held)" : invoice.status,
      invoice.number,
      grouped(invoice.total),
      invoice.currency,
      invoice.kind,
    ]),
  );
}
