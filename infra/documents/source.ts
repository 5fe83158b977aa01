import type { LegalInvoice } from "../../domain/invoicing/index.js";
import { type Decimal, decimal } from "../../domain/values/index.js";

/** All that an invoice's documents are made from. For a final invoice, none of it ever changes. */
export interface DocumentSource {
  readonly invoice: LegalInvoice;
  readonly timezone: string;
  /** A PNG, as a data URL. */
  readonly logo: string | undefined;
  /** What was charged before it was issued, as for a top-up. */
  readonly prepaid?: string;
  /** The invoices that it corrects or takes off, by number. */
  readonly earlier: readonly { readonly id: string; readonly number: number; readonly issuedAt: string }[];
}

export function payableOf({ invoice, prepaid = "0" }: DocumentSource): Decimal {
  return decimal(invoice.totalWithTax) - decimal(prepaid);
}

export const DOCUMENT_FORMATS = ["pdf", "ubl"] as const;
export type DocumentFormat = (typeof DOCUMENT_FORMATS)[number];
