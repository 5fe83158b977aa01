import type { WrittenInvoice } from "../../../domain/comparison/index.js";
import { fileFault, inFile } from "../file-fault.js";
import { readWhole } from "../read-whole.js";
import { exportedInvoices } from "./exported-invoices.js";
import { headerHints, type InvoiceFileOptions } from "./invoice-columns.js";
import { tableInvoices } from "./table-invoices.js";

export type { InvoiceFileOptions };

/** Stripe takes about 5 KB for an invoice. */
const MAX_BYTES = 128 * 1024 * 1024;

/** Reads another system's invoices from a CSV, a workbook, or Stripe's or Lago's JSON. Any row in doubt refuses the file. */
export async function readInvoices(path: string, name: string, options: InvoiceFileOptions): Promise<WrittenInvoice[]> {
  try {
    const invoices = await readWhole(path, {
      holds: "Invoices",
      maxBytes: MAX_BYTES,
      hints: { map: headerHints(options), sheet: options.sheet },
      table: (table) => tableInvoices(table, options),
      json: (text) => exportedInvoices(text, options),
    });
    if (invoices.length === 0) throw fileFault("emptyFile", "The file has no invoice. Check the export that made it");
    return invoices;
  } catch (error) {
    throw inFile(name, error);
  }
}
