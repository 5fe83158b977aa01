import { z } from "zod";
import { currencySchema, decimalSchema, instantSchema, nameSchema, writtenTimeSchema } from "../documents/index.js";
import { DAY_US, type Interval } from "../values/index.js";

export const COMPARISON_LIMITS = { invoices: 100_000, lines: 20_000, bytes: 20 * 1024 * 1024 } as const;

const MONTH = /^\d{4}-\d\d$/;

/** When a period began, as exactly as it was written. A date or a month is on the customer's clocks. */
export interface Start extends Interval {
  readonly text: string;
  readonly isLocal: boolean;
}

const startSchema = z.string().transform((text, context): Start => {
  const isMonth = MONTH.test(text);
  const parsed = writtenTimeSchema.safeParse(isMonth ? `${text}-01` : text);
  if (!parsed.success) {
    context.addIssue("must be a month, a date or a time, such as 2026-03, 2026-03-01 or 2026-03-01T00:00:00Z");
    return z.NEVER;
  }
  const { us: fromUs, isDate } = parsed.data;
  const first = new Date(fromUs / 1000);
  const nextMonthUs = Date.UTC(first.getUTCFullYear(), first.getUTCMonth() + 1) * 1000;
  return { text, isLocal: isDate, fromUs, toUs: isMonth ? nextMonthUs : fromUs + (isDate ? DAY_US : 1) };
});

const theirLineSchema = z.strictObject({
  name: z.string().max(2000),
  code: z.string().max(2000).optional().describe("Our charge, meter or line kind, where it is known"),
  quantity: decimalSchema.optional(),
  amount: decimalSchema,
});

/** An invoice of the system that is being replaced, or its part for one period. */
export const theirInvoiceSchema = z.strictObject({
  customer: nameSchema.describe("Our id, or the customer's `stripeCustomerId`"),
  periodStart: startSchema.describe("A month, a date or a time"),
  periodEnd: instantSchema.optional().describe("With it, a part of one of our cycles counts in that cycle"),
  currency: currencySchema.optional(),
  total: decimalSchema.describe("Before tax"),
  reference: z.string().max(2000).optional().describe("Its number there"),
  lines: z.array(theirLineSchema).max(COMPARISON_LIMITS.lines).default([]),
});

export type TheirInvoice = z.output<typeof theirInvoiceSchema>;
export type TheirLine = z.output<typeof theirLineSchema>;
/** As it is sent. */
export type WrittenInvoice = Omit<z.input<typeof theirInvoiceSchema>, "customer"> & { customer: string };
export type WrittenLine = z.input<typeof theirLineSchema>;
