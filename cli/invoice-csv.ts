import { stringify } from "csv-stringify/sync";
import { taxGroupOf } from "../domain/invoicing/index.js";
import { decimal, formatMoney, type Json, textOf } from "../domain/values/index.js";
import type { Answer } from "../sdk/client/index.js";

type ExportedInvoice = Answer<"get", "/exports/invoices">["data"][number];
type InvoiceLine = ExportedInvoice["lines"][number];
type Cell = string | number | null | undefined;
type Column = readonly [name: string, cell: (invoice: ExportedInvoice, line: InvoiceLine | undefined) => Cell];

const COLUMNS: readonly Column[] = [
  ["number", (invoice) => invoice.number],
  ["invoiceId", (invoice) => invoice.id],
  ["type", (invoice) => (invoice.creditNote ? "creditNote" : "invoice")],
  ["customer", (invoice) => invoice.customer],
  ["plan", (invoice) => invoice.plan],
  ["periodStart", (invoice) => invoice.periodStart],
  ["periodEnd", (invoice) => invoice.periodEnd],
  ["finalizedAt", (invoice) => invoice.finalizedAt],
  ["currency", (invoice) => invoice.currency],
  ["invoiceTotal", (invoice) => invoice.total],
  ["lineId", (_, line) => line?.id],
  ["kind", (_, line) => line?.kind],
  ["charge", (_, line) => line?.charge],
  ["description", (_, line) => line?.description],
  ["quantity", (_, line) => line?.quantity],
  ["billable", (_, line) => line?.billable],
  ["unitCost", (_, line) => line?.unitCost],
  ["amount", (_, line) => line?.amount],
  ["correctsInvoiceId", (_, line) => line?.corrects?.invoiceId],
  ["from", (_, line) => line?.from],
  ["to", (_, line) => line?.to],
  ["dueAt", (invoice) => invoice.dueAt],
  ["buyerName", (invoice) => invoice.buyer.name],
  ["buyerTaxId", (invoice) => invoice.buyer.taxId],
  ["buyerCountry", (invoice) => invoice.buyer.address?.country],
  ["purchaseOrder", (invoice) => invoice.buyer.purchaseOrder],
  ["taxTreatment", (invoice, line) => taxGroupOf(invoice, line).treatment],
  [
    "taxCodes",
    (invoice, line) =>
      taxGroupOf(invoice, line)
        .rates.map(({ code }) => code)
        .join(";"),
  ],
  [
    "taxPercents",
    (invoice, line) =>
      taxGroupOf(invoice, line)
        .rates.map(({ percent }) => percent)
        .join(";"),
  ],
  ["invoiceTaxes", ({ taxes }) => taxes.map(({ code, amount }) => `${code}=${amount}`).join(";")],
  ["invoiceTax", ({ total, totalWithTax, currency }) => formatMoney(decimal(totalWithTax) - decimal(total), currency)],
  ["invoiceTotalWithTax", (invoice) => invoice.totalWithTax],
  ["invoiceKind", (invoice) => invoice.kind],
  ["lineCustomer", (invoice, line) => line?.customer ?? invoice.customer],
];
const DECIMAL_COLUMNS = new Set([
  "invoiceTotal",
  "quantity",
  "billable",
  "unitCost",
  "amount",
  "invoiceTax",
  "invoiceTotalWithTax",
]);

/** A header, then a row for each line; an invoice with no lines still has a row, so that no number is missing. */
export async function* invoiceCsv(
  invoices: AsyncIterable<ExportedInvoice>,
  metadataKeys: readonly string[],
): AsyncGenerator<string> {
  const columns = [...COLUMNS, ...metadataKeys.map(metadataColumn)];
  const names = columns.map(([name]) => name);
  // A spreadsheet runs a cell that starts like a formula. Only our own decimals may start with a minus.
  const isText = (index: number): boolean => !DECIMAL_COLUMNS.has(names[index] as string);
  yield stringify([names]);
  for await (const invoice of invoices) {
    const lines = invoice.lines.length > 0 ? invoice.lines : [undefined];
    yield stringify(
      lines.map((line) => columns.map(([, cell]) => cell(invoice, line))),
      { cast: { string: (value, { index }) => ({ value, quoted: isText(index), escape_formulas: isText(index) }) } },
    );
  }
}

function metadataColumn(key: string): Column {
  return [`metadata.${key}`, ({ metadata }) => (Object.hasOwn(metadata, key) ? textOf(metadata[key] as Json) : null)];
}
