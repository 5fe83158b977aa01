import { z } from "zod";
import { currencySchema, decimalSchema, instantSchema, nameSchema } from "../../../domain/documents/index.js";
import { fromStripeAmount } from "../../../domain/payments/index.js";
import type { Decimal } from "../../../domain/values/index.js";
import { earliestOf, type PeerInvoice, type PeerLine } from "./peer-invoice.js";

const text = z.string().nullish();
const amounts = z.array(z.object({ amount: z.int(), inclusive: z.boolean().nullish(), tax_behavior: text })).nullish();
const price = z.object({ lookup_key: text, nickname: text }).nullish().catch(null);

const lineSchema = z.object({
  description: text,
  amount: z.int(),
  quantity: decimalSchema.nullish(),
  period: z.object({ start: instantSchema, end: instantSchema.nullish() }).nullish(),
  discount_amounts: amounts,
  pretax_credit_amounts: z.array(z.object({ amount: z.int(), type: text })).nullish(),
  taxes: amounts,
  tax_amounts: amounts,
  price,
});

/** The tax fields were renamed in the API version of March 2025, and both sets are read. */
const invoiceSchema = z.object({
  id: text,
  number: text,
  status: text,
  customer: z.preprocess((customer) => (customer as { id?: unknown } | null)?.id ?? customer, nameSchema),
  currency: currencySchema,
  period_start: instantSchema.nullish(),
  period_end: instantSchema.nullish(),
  total: z.int(),
  total_excluding_tax: z.int().nullish(),
  total_taxes: amounts,
  tax: z.int().nullish(),
  lines: z.object({ data: z.array(lineSchema), has_more: z.boolean().nullish() }).nullish(),
});

export const stripeInvoiceSchema = invoiceSchema.transform((invoice, context): PeerInvoice => {
  const { currency, period_start: fromUs, period_end: toUs } = invoice;
  const money = (amount: number): Decimal => fromStripeAmount(amount, currency);
  const lines = (invoice.lines?.data ?? []).flatMap((line) => linesOf(line, money));
  const stated = typeof fromUs === "number" ? { fromUs, toUs: toUs ?? undefined } : undefined;
  const isOfLines = lines.some((line) => line.period === undefined || line.period.fromUs === fromUs);
  const period = (isOfLines ? stated : undefined) ?? earliestOf(lines) ?? stated;
  if (!period) {
    context.addIssue({ code: "custom", path: ["period_start"], message: "is required" });
    return z.NEVER;
  }
  return {
    id: invoice.id ?? undefined,
    reference: invoice.number ?? invoice.id ?? undefined,
    customer: invoice.customer,
    currency,
    isVoid: invoice.status === "void",
    period,
    total: money(invoice.total_excluding_tax ?? invoice.total - (invoice.tax ?? sum(invoice.total_taxes))),
    lines,
    doubt: invoice.lines?.has_more ? "lack some lines, which show as (not itemized)" : undefined,
  };
});

function linesOf(line: z.output<typeof lineSchema>, money: (amount: number) => Decimal): PeerLine[] {
  const period = line.period ? { fromUs: line.period.start, toUs: line.period.end ?? undefined } : undefined;
  const included = (line.taxes ?? line.tax_amounts)?.filter((tax) => tax.inclusive || tax.tax_behavior === "inclusive");
  const credit = sum(line.pretax_credit_amounts?.filter(({ type }) => type !== "discount"));
  const code = line.price?.lookup_key ?? line.price?.nickname ?? undefined;
  const deductions = [
    { name: "Discount", code: "discount", amount: -money(sum(line.discount_amounts)), period },
    { name: "Credit", code: "credit", amount: -money(credit), period },
  ];
  return [
    {
      name: line.description ?? code ?? "",
      code,
      quantity: line.quantity ?? undefined,
      amount: money(line.amount - sum(included)),
      period,
    },
    ...deductions.filter(({ amount }) => amount !== 0n),
  ];
}

function sum(parts: readonly { amount: number }[] | null | undefined): number {
  return (parts ?? []).reduce((total, { amount }) => total + amount, 0);
}
