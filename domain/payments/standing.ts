import { type Decimal, sumOf } from "../values/index.js";

export const PAYMENT_STATUSES = ["unpaid", "partlyPaid", "paid", "failed", "void"] as const;
export type PaymentStatus = (typeof PAYMENT_STATUSES)[number];

/**
 * A payment is money. A credit moves an amount from a negative invoice to one that it corrects. A void gives up what
 * was owed. A failure is an attempt to collect, and has no amount.
 */
export const SETTLEMENT_KINDS = ["payment", "credit", "void", "failure"] as const;

/** Something that became of a final invoice. It never changes. */
export interface Settlement {
  readonly invoiceId: string;
  /** Unique within the invoice, and the same whenever the same thing is told. */
  readonly id: string;
  readonly kind: (typeof SETTLEMENT_KINDS)[number];
  /** With tax. It lowers what is owed, so a refund is negative. */
  readonly amount: Decimal;
  /** Of a credit: the invoice that has its opposite. */
  readonly otherInvoiceId?: string;
  readonly occurredUs: number;
}

/** A final invoice, as far as its payment goes. */
export interface Standing {
  readonly id: string;
  readonly customer: string;
  readonly currency: string;
  /** With tax. */
  readonly total: Decimal;
  readonly settlements: readonly Settlement[];
}

export function settledBy({ settlements }: Pick<Standing, "settlements">, kind: Settlement["kind"]): Decimal {
  return sumOf(settlements, (each) => (each.kind === kind ? each.amount : 0n));
}

/** Negative where it is the customer who is owed. */
export function amountDue({ total, settlements }: Pick<Standing, "total" | "settlements">): Decimal {
  return total - sumOf(settlements, ({ amount }) => amount);
}

export function isVoid({ settlements }: Pick<Standing, "settlements">): boolean {
  return settlements.some(({ kind }) => kind === "void");
}

/** It does not depend on the order in which the settlements were learned of. */
export function paymentStatusOf(standing: Pick<Standing, "total" | "settlements">): PaymentStatus {
  const sign = standing.total < 0n ? -1n : 1n;
  if (isVoid(standing)) return "void";
  if (amountDue(standing) * sign <= 0n) return "paid";
  const lastUs = (kind: Settlement["kind"]): number =>
    standing.settlements.reduce((last, each) => (each.kind === kind ? Math.max(last, each.occurredUs) : last), -1);
  if (lastUs("failure") > lastUs("payment")) return "failed";
  return settledBy(standing, "payment") * sign > 0n ? "partlyPaid" : "unpaid";
}
