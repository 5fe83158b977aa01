import { z } from "zod";
import { CADENCES } from "../calendar/index.js";
import { currencySchema, instantSchema, nameSchema, nonNegativeSchema } from "../documents/index.js";
import { filterSchema } from "../metering/index.js";
import { wordingSchema } from "../parties/index.js";
import { priceSchema } from "../rating/index.js";
import { isJsonObject } from "../values/index.js";
import { outageSchema } from "./outage-schema.js";

const displayNameSchema = wordingSchema.describe("What invoices call it. No bill depends on it");

const priceListSchema = z
  .strictObject({
    price: priceSchema,
    prices: z
      .array(z.strictObject({ where: filterSchema.optional(), from: instantSchema.optional(), price: priceSchema }))
      .describe("By group and by date; the first `where` that matches wins"),
    table: z
      .strictObject({ name: nameSchema, column: nameSchema })
      .describe("A column of one of the `priceTables`, for the groups that `prices` leaves"),
    factors: z
      .array(z.strictObject({ where: filterSchema, factor: nonNegativeSchema }))
      .describe("Each one that matches a group multiplies its price"),
  })
  .partial();

/** A price alone stands for `{price}`, and a list for `{prices}`. */
function asPriceList(written: unknown): unknown {
  if (Array.isArray(written)) return { prices: written };
  return isJsonObject(written) && Object.hasOwn(written, "model") ? { price: written } : written;
}

/** It has no defaults, so that a subscription's override replaces only the fields that it names. */
export const chargeSchema = z
  .strictObject({
    displayName: displayNameSchema,
    meter: nameSchema.describe("By default the charge's name"),
    enabled: z.boolean(),
    unlimited: z.boolean(),
    allowance: nonNegativeSchema.describe("Units included in each period, for each group"),
    overage: z
      .enum(["bill", "block"])
      .describe("By default bill where there is a price, and block where there is none"),
    minimum: nonNegativeSchema.describe("Money per period, all groups together"),
    maximum: nonNegativeSchema.describe("Money per period, all groups together"),
    groupBy: z.array(nameSchema).describe("Each group has its own allowance, tiers and line"),
    ...priceListSchema.shape,
    cost: z.preprocess(asPriceList, priceListSchema).describe("What the usage costs you. It is on no invoice"),
  })
  .partial();

export const planSchema = z.strictObject({
  displayName: displayNameSchema.optional(),
  currency: currencySchema.optional(),
  period: z.enum(CADENCES).default("month"),
  fee: nonNegativeSchema.optional().describe("Per period"),
  feeTiming: z
    .enum(["arrears", "advance"])
    .optional()
    .describe("With `advance`, the fee is invoiced when the period starts"),
  minimum: nonNegativeSchema.optional().describe("Per period, fee included"),
  billingMode: z.enum(["postpaid", "prepaid"]).default("postpaid"),
  invoice: z.boolean().optional().describe("With false, time on this plan is never invoiced"),
  credit: z
    .strictObject({
      amount: nonNegativeSchema,
      charges: z.array(nameSchema).min(1).optional(),
      where: filterSchema
        .optional()
        .describe("Only the groups that match, of charges that have these keys in `groupBy`"),
    })
    .optional()
    .describe("A grant that renews each period"),
  enforcement: outageSchema.optional(),
  charges: z.record(nameSchema, chargeSchema).default({}),
});

export type PriceListSpec = z.output<typeof priceListSchema>;
export type ChargeSpec = z.output<typeof chargeSchema>;
export type PlanSpec = z.output<typeof planSchema>;
