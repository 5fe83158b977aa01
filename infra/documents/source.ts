import type { LegalInvoice } from "../../domain/invoicing/index.js";

/** All that an invoice's documents are made from. For a final invoice, none of it ever changes. */
export interface DocumentSource {
  readonly invoice: LegalInvoice;
  readonly timezone: string;
  /** A PNG, as a data URL. */
  readonly logo: string | undefined;
  /** The invoices that it corrects or takes off, by number. */
  readonly earlier: readonly { readonly id: string; readonly number: number; readonly issuedAt: string }[];
}

export const DOCUMENT_FORMATS = ["pdf", "ubl"] as const;
export type DocumentFormat = (typeof DOCUMENT_FORMATS)[number];
