import { z } from "zod";
import {
  instantSchema,
  nameSchema,
  nonNegativeSchema,
  percentSchema,
  positiveSchema,
  timezoneSchema,
} from "../documents/index.js";
import { filterSchema } from "../metering/index.js";
import { chargeSchema } from "./plan-schema.js";

const overridesSchema = z
  .strictObject({ fee: nonNegativeSchema, minimum: nonNegativeSchema, charges: z.record(nameSchema, chargeSchema) })
  .partial();

const discountSchema = z.strictObject({
  percent: percentSchema,
  charges: z.array(nameSchema).min(1).optional().describe("By default all usage"),
  where: filterSchema.optional().describe("Only the groups that match, of charges that have these keys in `groupBy`"),
  until: instantSchema.optional().describe("Applies to periods that start before this time"),
});

/** What a subscription may negotiate beyond its plan. */
export const negotiableSchema = z.strictObject({
  overrides: overridesSchema.optional(),
  discounts: z.array(discountSchema).optional(),
  markupPercent: nonNegativeSchema.optional().describe("Raises the price of every charge"),
  spendLimit: nonNegativeSchema.optional().describe("Enforcement refuses usage that would cost more in a period"),
  trialEnd: instantSchema.optional().describe("Nothing is due before this time, at which the first paid cycle starts"),
  invoiceThreshold: positiveSchema.optional().describe("Unbilled usage that reaches this amount is invoiced at once"),
  quantity: positiveSchema.optional().describe("Of an add-on; 1 by default"),
});

const addOnSchema = z.boolean().optional().describe("It runs beside the main plan, in its cycles and on its invoices");

/** As it is stored. Overrides that version 0.1 stored are `unmerged`: `price` and `prices` each replace only the plan's own. */
export const negotiatedSchema = negotiableSchema.extend({
  overrides: overridesSchema.extend({ unmerged: z.literal(true).optional() }).optional(),
  addOn: addOnSchema,
});

export const subscriptionSchema = negotiableSchema.extend({
  addOn: addOnSchema,
  customer: nameSchema,
  plan: nameSchema,
  start: instantSchema,
  end: instantSchema.optional(),
  timezone: timezoneSchema.optional(),
});

export type Discount = z.output<typeof discountSchema>;
export type Negotiated = z.output<typeof negotiatedSchema>;
export type SubscriptionSpec = z.output<typeof subscriptionSchema>;
