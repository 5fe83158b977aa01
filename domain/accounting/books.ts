import type { Grant } from "../accounts/index.js";
import type { CommitmentStanding, Item } from "../contracts/index.js";
import type { Invoice, InvoiceLine, LegalInvoice } from "../invoicing/index.js";
import { type Decimal, decimal, grouped, type Interval, parseInstant, sumOf } from "../values/index.js";

/** All that one customer's journal follows from. */
export interface Books {
  readonly customer: string;
  /** Those addressed to it, with the drafts. */
  readonly invoices: readonly BookedInvoice[];
  /** In an account tree: its members' cycles, each as the invoice that it would have been. */
  readonly sections: readonly BookedInvoice[];
  /** Its own cycles and its members', each customer's in order. */
  readonly periods: readonly BookedPeriod[];
  /** Its own and its members', each customer's in the order in which they pay. */
  readonly grants: readonly Grant[];
  /** Its own and its members'. */
  readonly items: readonly Item[];
  readonly commitments: readonly CommitmentStanding[];
  readonly payments: readonly BookedPayment[];
  /** Its own and its members', each customer's in order. */
  readonly plans: readonly BookedPlan[];
  /** By id: when each of the advance invoices that these refer to was issued, to whomever. */
  readonly billedUs: ReadonlyMap<string, number>;
}

export interface BookedInvoice extends Pick<Invoice, "id" | "kind" | "currency" | "plan"> {
  readonly span: Interval;
  /** Undefined on a draft. */
  readonly issuedUs: number | undefined;
  readonly total: Decimal;
  readonly tax: Decimal;
  /** On a credit note: the invoice that it is against. */
  readonly against: string | undefined;
  readonly lines: readonly BookedLine[];
}

/** The sum of the lines that are booked alike. */
export interface BookedLine extends Pick<InvoiceLine, "kind" | "meter" | "customer" | "deducts" | "commitment"> {
  /** The period that it is for, which on an adjustment is an earlier one. */
  readonly period: Interval & { readonly id: string };
  /** Its own part of that. */
  readonly span: Interval;
  readonly amount: Decimal;
  readonly exactAmount: Decimal;
  readonly charges: readonly (Pick<InvoiceLine, "charge"> & Pick<BookedLine, "amount" | "exactAmount">)[];
  /** The id and the plan of the invoice that has it. */
  readonly invoice: string;
  readonly plan: string | null;
}

/** A time in which a customer has a plan. */
export interface BookedPlan extends Interval {
  readonly customer: string;
  readonly plan: string;
  /** Only of an add-on: what its lines have as `charge`. */
  readonly addOnCharges?: ReadonlySet<string>;
}

export interface BookedPeriod extends Interval {
  readonly id: string;
  readonly customer: string;
  readonly currency: string;
  readonly days: readonly UsageDay[];
  /** The meters whose events set a level, and so cost what it will until the cycle ends. */
  readonly gauges: ReadonlySet<string>;
  /** Empty where all of the customer's grants are free and pay for anything. */
  readonly draws: readonly BookedDraw[];
}

/** What one grant has paid of a cycle's usage on one meter, or of its members' usage. */
export interface BookedDraw {
  readonly grantId: string;
  readonly meter: string | null;
  readonly amount: Decimal;
}

/** What one UTC day's events cost on one meter. */
export interface UsageDay {
  readonly dayUs: number;
  readonly meter: string;
  readonly cost: Decimal;
}

export interface BookedPayment {
  readonly invoiceId: string;
  readonly kind: "payment" | "void";
  readonly currency: string;
  readonly amount: Decimal;
  readonly occurredUs: number;
}

/** It takes little memory, however many groups the invoice has. */
export function bookedInvoice(
  invoice: Invoice & Partial<Pick<LegalInvoice, "issuedAt" | "totalWithTax">>,
): BookedInvoice {
  const { id, kind, currency, plan, total, totalWithTax = total, issuedAt } = invoice;
  const issuedUs = issuedAt ? parseInstant(issuedAt) : undefined;
  // A cancellation's credit note closes a cycle at once, and its lines are a cycle's.
  const isCycle = kind === "creditNote" && invoice.lines.some((line) => line.kind !== "creditNote" || line.corrects);
  const lastUs = (kind === "cycle" || isCycle ? issuedUs : undefined) ?? Infinity;
  const spanOf = (from: string, to: string): Interval => ({
    fromUs: Math.min(parseInstant(from) as number, lastUs),
    toUs: Math.min(parseInstant(to) as number, lastUs),
  });
  const span = spanOf(invoice.periodStart, invoice.periodEnd);
  const alike = grouped(invoice.lines, (line) =>
    JSON.stringify([
      line.kind,
      line.meter,
      line.customer,
      line.deducts,
      line.commitment,
      line.from,
      line.to,
      line.corrects,
    ]),
  );
  const lines = [...alike.values()].map((own): BookedLine => {
    const { kind: lineKind, meter, customer, deducts, commitment, from, to, corrects } = own[0] as InvoiceLine;
    const period = corrects
      ? { id: corrects.invoiceId, ...spanOf(corrects.periodStart, corrects.periodEnd) }
      : { id, ...span };
    return {
      kind: lineKind,
      meter,
      customer,
      deducts,
      commitment,
      period,
      span: from && to ? spanOf(from, to) : period,
      ...sumsOf(own),
      charges: [...grouped(own, ({ charge }) => charge)].map(([charge, some]) => ({ charge, ...sumsOf(some) })),
      invoice: id,
      plan,
    };
  });
  return {
    id,
    kind: isCycle ? "cycle" : kind,
    currency,
    plan,
    span,
    issuedUs,
    total: decimal(total),
    tax: decimal(totalWithTax) - decimal(total),
    against: invoice.corrects?.invoiceId,
    lines,
  };
}

function sumsOf(lines: readonly InvoiceLine[]): Pick<BookedLine, "amount" | "exactAmount"> {
  return {
    amount: sumOf(lines, ({ amount }) => decimal(amount)),
    exactAmount: sumOf(lines, ({ exactAmount }) => decimal(exactAmount)),
  };
}
