import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { WrittenInvoice } from "../../../domain/comparison/index.js";
import { type InvoiceFileOptions, readInvoices } from "./read-invoices.js";

/** The readers take a path, since a workbook is read from its end. `name` is only for messages. */
export async function uploadedInvoices(
  bytes: Uint8Array,
  name: string,
  options: InvoiceFileOptions,
): Promise<WrittenInvoice[]> {
  const folder = await mkdtemp(join(tmpdir(), "meterline-upload-"));
  try {
    const path = join(folder, "invoices");
    await writeFile(path, bytes);
    return await readInvoices(path, name, options);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
