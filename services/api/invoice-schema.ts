import { z } from "zod";
import { INVOICE_KINDS } from "../../domain/accounts/index.js";
import { LINE_KINDS } from "../../domain/billing/index.js";
import { PAYMENT_STATUSES } from "../../domain/payments/index.js";
import { describedLineFields, legalInvoiceFields } from "./legal-schemas.js";
import { decimalText, instantText } from "./schemas.js";

const correctedSchema = z.object({ invoiceId: z.string(), periodStart: instantText, periodEnd: instantText });

const lineSchema = z.object({
  id: z.string(),
  kind: z.enum([...LINE_KINDS, "adjustment"]),
  charge: z.string().nullable(),
  meter: z.string().nullable(),
  group: z.record(z.string(), z.string().nullable()),
  description: z.string(),
  quantity: decimalText,
  covered: decimalText,
  billable: decimalText,
  unitCost: decimalText.describe("The average over the billable units"),
  exactAmount: decimalText,
  amount: decimalText.describe("`exactAmount`, rounded half away from zero to the currency's minor unit"),
  priceFrom: instantText.optional(),
  from: instantText.optional().describe("Where a change of terms bounds the line"),
  to: instantText.optional(),
  corrects: correctedSchema.optional(),
  customer: z.string().optional().describe("In an account tree: the customer whose line it is"),
  deducts: z.string().optional().describe("The earlier invoice whose amount it takes off"),
  commitment: z.string().optional().describe("The commitment that it buys, draws on or trues up"),
  ...describedLineFields,
});

export const invoiceSchema = z
  .object({
    id: z.string(),
    kind: z.enum(INVOICE_KINDS),
    customer: z.string(),
    plan: z.string().nullable(),
    subscriptionId: z.string().nullable(),
    catalogVersion: z.int(),
    currency: z.string(),
    status: z.enum(["draft", "final"]),
    number: z.int().nullable().describe("Gapless, and given when the invoice becomes final"),
    finalizedAt: instantText.nullable(),
    creditNote: z.boolean(),
    corrects: correctedSchema.optional().describe("On a credit note: the invoice that it is against"),
    periodStart: instantText,
    periodEnd: instantText,
    lines: z.array(lineSchema).readonly(),
    total: decimalText.describe("The sum of the rounded lines, before tax"),
    ...legalInvoiceFields,
    paymentStatus: z.enum(PAYMENT_STATUSES).describe("The one field of a final invoice that changes"),
    unratedEvents: z.int().describe("The period's events that no charge priced"),
    held: z.string().nullable().optional().describe("Until the close: why the draft will not be finalized by itself"),
  })
  .meta({ id: "Invoice" });
