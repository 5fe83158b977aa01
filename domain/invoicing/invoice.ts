import type { InvoiceKind } from "../accounts/index.js";
import type { LineKind } from "../billing/index.js";
import type { Group } from "../facts/index.js";

/** The public form: decimals and instants are strings. */
export interface Invoice {
  readonly id: string;
  readonly kind: InvoiceKind;
  readonly customer: string;
  readonly plan: string | null;
  readonly subscriptionId: string | null;
  readonly catalogVersion: number;
  readonly currency: string;
  readonly status: "draft" | "final";
  /** Gapless, and given when the invoice becomes final. */
  readonly number: number | null;
  readonly finalizedAt: string | null;
  /** A final invoice with a negative total. */
  readonly creditNote: boolean;
  /** On a credit note: the invoice that it is against. */
  readonly corrects?: Corrected;
  readonly periodStart: string;
  readonly periodEnd: string;
  readonly lines: readonly InvoiceLine[];
  readonly total: string;
  /** The period's events that no charge priced. */
  readonly unratedEvents: number;
  /** Until the close: why the draft will not be finalized by itself, or null. */
  readonly held?: string | null;
}

export interface InvoiceLine {
  readonly id: string;
  readonly kind: LineKind | "adjustment";
  readonly charge: string | null;
  readonly meter: string | null;
  readonly group: Group;
  readonly description: string;
  readonly quantity: string;
  readonly covered: string;
  readonly billable: string;
  /** The average over the billable units. */
  readonly unitCost: string;
  readonly exactAmount: string;
  readonly amount: string;
  /** Where the price has a `from`. */
  readonly priceFrom?: string;
  /** Where a change of terms bounds the line. */
  readonly from?: string;
  readonly to?: string;
  /** On an adjustment, and on the credit that pays it: the period that it corrects. */
  readonly corrects?: Corrected;
  /** In an account tree: the customer whose line it is. */
  readonly customer?: string;
  /** The earlier invoice whose amount it takes off. */
  readonly deducts?: string;
  /** The commitment that it buys, draws on or trues up. */
  readonly commitment?: string;
}

export interface Corrected {
  readonly invoiceId: string;
  readonly periodStart: string;
  readonly periodEnd: string;
}
