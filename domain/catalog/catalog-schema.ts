import { Temporal } from "temporal-polyfill";
import { z } from "zod";
import { currencySchema, nameSchema } from "../documents/index.js";
import { meterSchema } from "../metering/index.js";
import { sellerSchema } from "../parties/index.js";
import { alertsSchema } from "./alert-schema.js";
import { DEFAULT_DUE_IN, dueInSchema, taxSchema } from "./invoicing-schemas.js";
import { planSchema } from "./plan-schema.js";
import { priceTableSchema } from "./price-table.js";
import { sourceSchema } from "./source-schema.js";
import { subscriptionSchema } from "./subscription-schema.js";
import { webhooksSchema } from "./webhook-schema.js";

const graceUsSchema = z.string().transform((text, context) => {
  try {
    const grace = Temporal.Duration.from(text);
    const graceUs = grace.with({ weeks: 0, days: grace.weeks * 7 + grace.days }).total("microseconds");
    if (graceUs >= 0) return Math.round(graceUs);
  } catch {
    // Reported below.
  }
  context.addIssue("must be an ISO 8601 duration in weeks, days, hours, minutes or seconds, such as PT24H");
  return z.NEVER;
});

export const catalogSchema = z.strictObject({
  $schema: z.string().optional(),
  currency: currencySchema.optional().describe("For the plans that do not name their own"),
  meters: z.record(nameSchema, meterSchema).default({}),
  priceTables: z.record(nameSchema, priceTableSchema).default({}).describe("Unit prices that plans share"),
  plans: z.record(nameSchema, planSchema).default({}),
  defaultPlan: nameSchema.optional().describe("For usage outside any subscription"),
  invoicing: z
    .strictObject({
      grace: graceUsSchema.prefault("PT24H"),
      finalize: z.enum(["auto", "manual"]).default("auto"),
      dueIn: dueInSchema.default(DEFAULT_DUE_IN),
      blockOverdueAfter: graceUsSchema
        .optional()
        .describe("Reservations are denied once an invoice has been overdue for this long. By default they never are"),
      stripeCollection: z
        .enum(["charge", "send"])
        .default("charge")
        .describe("Stripe charges the saved payment method, or sends the invoice to be paid by its due date"),
    })
    .prefault({}),
  seller: sellerSchema.optional().describe("You, as your invoices name you"),
  taxes: z.record(nameSchema, taxSchema).default({}).describe("By code. A customer's `billing` chooses among them"),
  webhooks: webhooksSchema.default([]),
  alerts: alertsSchema.default([]),
  sources: z.record(nameSchema, sourceSchema).default({}),
  subscriptions: z.array(subscriptionSchema).default([]).describe("Imported when applied; no part of the version"),
});

export type CatalogSpec = z.output<typeof catalogSchema>;
