import { eInvoiceOf } from "./e-invoice.js";
import { pdfOf } from "./pdf.js";
import type { DocumentFormat, DocumentSource } from "./source.js";
import { ublOf } from "./ubl.js";

export interface RenderTask {
  readonly format: DocumentFormat;
  readonly source: DocumentSource;
}

export async function render({ format, source }: RenderTask): Promise<Uint8Array> {
  return format === "pdf" ? pdfOf(source) : ublOf(eInvoiceOf(source));
}
