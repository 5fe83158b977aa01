import { z } from "zod";
import { currencySchema, decimalSchema, instantSchema, nameSchema } from "../../../domain/documents/index.js";
import { type Decimal, HOUR_US, minorUnit, ONE } from "../../../domain/values/index.js";
import { earliestOf, type PeerInvoice, type PeerLine, type PeerPeriod } from "./peer-invoice.js";

const text = z.string().nullish();
const time = instantSchema.nullish();
const cents = z.int().default(0);

const feeSchema = z.object({
  amount_cents: z.int(),
  units: decimalSchema.nullish(),
  from_date: time,
  to_date: time,
  lago_true_up_parent_fee_id: text,
  item: z.object({ type: text, code: text, name: text, invoice_display_name: text }).default({}),
});

const invoiceSchema = z.object({
  lago_id: text,
  number: text,
  status: text,
  invoice_type: text,
  issuing_date: time,
  customer: z.object({ external_id: nameSchema }),
  currency: currencySchema,
  total_amount_cents: z.int(),
  taxes_amount_cents: cents,
  coupons_amount_cents: cents,
  credit_notes_amount_cents: cents,
  prepaid_credit_amount_cents: cents,
  progressive_billing_credit_amount_cents: cents,
  billing_periods: z.array(z.object({ charges_from_datetime: time, charges_to_datetime: time })).nullish(),
  fees: z.array(feeSchema).nullish(),
});

const KIND_OF_FEE = new Map([
  ["subscription", "fee"],
  ["commitment", "minimum"],
  ["credit", "credit"],
]);
/** Before the issuing date in every time zone. */
const BEFORE_ISSUE_US = 15 * HOUR_US;

export const lagoInvoiceSchema = invoiceSchema.transform((invoice, context): PeerInvoice => {
  const { currency } = invoice;
  const money = (amount: number): Decimal => (BigInt(amount) * ONE) / 10n ** BigInt(minorUnit(currency));
  const fees = (invoice.fees ?? []).map(({ item, ...fee }): PeerLine => {
    const kind = fee.lago_true_up_parent_fee_id ? "minimum" : KIND_OF_FEE.get(item.type ?? "");
    return {
      name: item.invoice_display_name ?? item.name ?? item.code ?? "",
      code: kind ?? item.code ?? undefined,
      quantity: kind ? undefined : (fee.units ?? undefined),
      amount: money(fee.amount_cents),
      period: periodOf(fee.from_date, fee.to_date),
    };
  });
  const deductions = [
    { name: "Coupons", code: "discount", amount: -money(invoice.coupons_amount_cents) },
    { name: "Prepaid credits", code: "credit", amount: -money(invoice.prepaid_credit_amount_cents) },
    { name: "Billed earlier", code: "threshold", amount: -money(invoice.progressive_billing_credit_amount_cents) },
  ];
  const [billed] = invoice.billing_periods ?? [];
  const stated = earliestOf(fees) ?? periodOf(billed?.charges_from_datetime, billed?.charges_to_datetime);
  const isInArrears = (invoice.invoice_type ?? "subscription") === "subscription";
  const usedUs = invoice.issuing_date && invoice.issuing_date + (isInArrears ? -BEFORE_ISSUE_US : 12 * HOUR_US);
  const period = stated ?? periodOf(usedUs, usedUs);
  if (!period) {
    context.addIssue({ code: "custom", path: ["fees"], message: "are required, with their from_date" });
    return z.NEVER;
  }
  return {
    id: invoice.lago_id ?? undefined,
    reference: invoice.number ?? invoice.lago_id ?? undefined,
    customer: invoice.customer.external_id,
    currency,
    isVoid: invoice.status === "voided" || invoice.status === "deleted",
    period,
    // A credit note's balance pays an invoice, as money would.
    total: money(invoice.total_amount_cents - invoice.taxes_amount_cents + invoice.credit_notes_amount_cents),
    lines: fees.length === 0 ? [] : [...fees, ...deductions.filter(({ amount }) => amount !== 0n)],
    doubt: !stated && isInArrears ? "name no period, so each is taken for the one before its issuing_date" : undefined,
  };
});

function periodOf(fromUs: number | null | undefined, toUs: number | null | undefined): PeerPeriod | undefined {
  return typeof fromUs === "number" ? { fromUs, toUs: toUs ?? undefined } : undefined;
}
