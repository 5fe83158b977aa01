import { Readable } from "node:stream";
import type { WrittenInvoice } from "../../../domain/comparison/index.js";
import { formatPath } from "../../../domain/documents/index.js";
import { excerpt, Rejection } from "../../../domain/events/index.js";
import { grouped, isJsonObject, type JsonObject, messageOf } from "../../../domain/values/index.js";
import { fileFault } from "../file-fault.js";
import { splitJson } from "../split-json.js";
import type { InvoiceFileOptions } from "./invoice-columns.js";
import { lagoInvoiceSchema } from "./lago-invoice.js";
import { type PeerInvoice, partsOf } from "./peer-invoice.js";
import { stripeInvoiceSchema } from "./stripe-invoice.js";

/** Stripe's or Lago's answers as their APIs give them: invoices or pages of them, alone, in an array or in a row. */
export async function exportedInvoices(text: string, { onNotice }: InvoiceFileOptions): Promise<WrittenInvoice[]> {
  const values = (await valuesIn(text)).flat();
  const last = values.at(-1);
  if (isJsonObject(last) && (last.has_more === true || (isJsonObject(last.meta) && last.meta.next_page))) {
    onNotice?.("the export's last page says that more follow");
  }
  const read = values.flatMap(invoicesIn).map(peerInvoice);
  // Pages may overlap, and the later has the newer state.
  const distinct = [...new Map(read.map((invoice, index) => [invoice.id ?? index, invoice])).values()];
  const doubts = grouped(distinct, ({ isVoid, doubt }) => (isVoid ? "are void, and left out" : doubt));
  for (const [doubt, { length }] of doubts) if (doubt) onNotice?.(`${length} of the invoices ${doubt}`);
  return distinct.filter(({ isVoid }) => !isVoid).flatMap(partsOf);
}

async function valuesIn(text: string): Promise<unknown[]> {
  try {
    return [JSON.parse(text)];
  } catch {
    const values: unknown[] = [];
    for await (const rows of splitJson(Readable.from([Buffer.from(text)]))) {
      for (const { line, text: part } of rows) {
        try {
          if (part instanceof Rejection) throw new Error("it is broken, or one of several and larger than 1 MB");
          values.push(JSON.parse(part));
        } catch (error) {
          throw fileFault("malformedFile", `The JSON that starts on line ${line} cannot be read: ${messageOf(error)}`);
        }
      }
    }
    return values;
  }
}

function invoicesIn(value: unknown): unknown[] {
  if (!isJsonObject(value)) return [value];
  return [value.data ?? value.invoices ?? (isJsonObject(value.invoice) ? value.invoice : value)].flat();
}

function peerInvoice(value: unknown, index: number): PeerInvoice {
  const invoice: JsonObject = isJsonObject(value) ? value : {};
  const isLago = "lago_id" in invoice || "total_amount_cents" in invoice;
  // Stripe's amounts are in cents, so other JSON with a `total` must not pass for it.
  const isStripe =
    invoice.object === "invoice" || typeof invoice.period_start === "number" || isJsonObject(invoice.lines);
  if (!isLago && !isStripe) {
    throw fileFault("invalidInvoice", `Item ${index + 1} is neither Stripe's nor Lago's invoice. Give others as CSV`);
  }
  const { data, error } = (isLago ? lagoInvoiceSchema : stripeInvoiceSchema).safeParse(invoice);
  if (data) return data;
  const name = invoice.number ?? invoice.id ?? invoice.lago_id;
  const causes = error.issues.slice(0, 5).map(({ path, message }) => `${formatPath(path as string[])}: ${message}`);
  throw fileFault("invalidInvoice", `Invoice ${name ? excerpt(name) : index + 1}: ${causes.join("; ")}`);
}
