import type { Address, TaxTreatment } from "../parties/index.js";
import type { Invoice, InvoiceLine } from "./invoice.js";
import type { StatedPrice } from "./stated-prices.js";

/** A bill with all that makes it a document to send. A final one keeps these as they were when it was numbered. */
export interface LegalInvoice extends Invoice {
  readonly lines: readonly DescribedLine[];
  /** Null on a draft. */
  readonly issuedAt: string | null;
  /** Null on a draft, on a credit note, and on an invoice from before there were payment terms. */
  readonly dueAt: string | null;
  /** Of its dates. Null on an invoice from before it was kept. */
  readonly timezone: string | null;
  readonly seller: Seller | null;
  readonly buyer: Buyer;
  /** The plan's `displayName`. */
  readonly planName?: string;
  /** Each price once, since thousands of lines may share it. */
  readonly prices: readonly StatedPrice[];
  /** Never empty. Their bases add up to `total`. */
  readonly taxGroups: readonly TaxGroup[];
  readonly taxes: readonly Tax[];
  readonly totalWithTax: string;
}

export interface DescribedLine extends InvoiceLine {
  /** Of its charge. */
  readonly displayName?: string;
  /** In the invoice's `prices`. */
  readonly priceIndex?: number;
}

export interface Party {
  readonly name: string;
  readonly taxId?: string;
  readonly address?: Address;
}

export interface Seller extends Party {
  readonly note?: string;
  /** The catalog version that has the logo. */
  readonly logoVersion?: number;
}

export interface Buyer extends Party {
  readonly purchaseOrder?: string;
  /** In an account tree: the names of the customers that have lines, where they have one. */
  readonly accounts?: readonly { readonly customer: string; readonly name: string }[];
}

export interface TaxRate {
  readonly code: string;
  readonly name: string;
  readonly percent: string;
}

export interface Taxation {
  readonly treatment: TaxTreatment;
  /** Empty unless the treatment is standard. */
  readonly rates: readonly TaxRate[];
  readonly exemptionReason?: string;
}

/** The part of an invoice's total that is taxed alike. */
export interface TaxGroup extends Taxation {
  readonly base: string;
  /** The first group has the lines that no other lists. A credit note's groups share its lines, and list none. */
  readonly lineIds?: readonly string[];
}

export interface Tax {
  readonly code: string;
  readonly percent: string;
  readonly base: string;
  readonly amount: string;
}

/** A final invoice never changes. One of format 1 has no `kind`, and was issued with no parties, terms or tax. */
export function storedInvoice(document: Omit<Invoice, "kind"> & Partial<LegalInvoice>): LegalInvoice {
  const { total } = document;
  return {
    ...document,
    kind: document.kind ?? "cycle",
    issuedAt: document.issuedAt ?? document.finalizedAt,
    dueAt: document.dueAt ?? null,
    timezone: document.timezone ?? null,
    seller: document.seller ?? null,
    buyer: document.buyer ?? { name: document.customer },
    prices: document.prices ?? [],
    taxGroups: document.taxGroups ?? [{ treatment: "standard", rates: [], base: total }],
    taxes: document.taxes ?? [],
    totalWithTax: document.totalWithTax ?? total,
  };
}
