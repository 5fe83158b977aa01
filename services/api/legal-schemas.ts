import { z } from "zod";
import { TAX_TREATMENTS } from "../../domain/parties/index.js";
import { decimalText, instantText } from "./schemas.js";

const text = z.string();
const addressSchema = z
  .object({ line1: text, line2: text, city: text, postalCode: text, region: text, country: text })
  .partial()
  .meta({ id: "Address" });
const partySchema = z.object({ name: text, taxId: text.optional(), address: addressSchema.optional() });

/** A customer's `billing`, as it is read back. */
export const storedBillingSchema = z
  .object({
    legalName: text,
    address: addressSchema,
    taxId: text,
    purchaseOrder: text,
    taxes: z.array(text),
    taxTreatment: z.enum(TAX_TREATMENTS),
    exemptionReason: text,
    stripeCustomerId: text,
  })
  .partial();

const optionalDecimal = decimalText.optional();
const tierSchema = z.object({ upTo: decimalText.nullable(), unitAmount: optionalDecimal, flatAmount: optionalDecimal });
const statedPriceSchema = z
  .discriminatedUnion("model", [
    z.object({ model: z.literal("flat"), amount: decimalText }),
    z.object({ model: z.literal("unit"), unitAmount: decimalText, per: optionalDecimal }),
    z.object({ model: z.literal("graduated"), tiers: z.array(tierSchema).readonly(), per: optionalDecimal }),
    z.object({ model: z.literal("volume"), tiers: z.array(tierSchema).readonly(), per: optionalDecimal }),
    z.object({ model: z.literal("package"), size: decimalText, amount: decimalText, freeUnits: optionalDecimal }),
    z.object({
      model: z.literal("percentage"),
      rate: decimalText,
      perEvent: optionalDecimal,
      eventMinimum: optionalDecimal,
      eventMaximum: optionalDecimal,
    }),
  ])
  .meta({ id: "StatedPrice" });

const taxGroupSchema = z.object({
  treatment: z.enum(TAX_TREATMENTS),
  rates: z.array(z.object({ code: text, name: text, percent: decimalText })).readonly(),
  exemptionReason: text.optional(),
  base: decimalText,
  lineIds: z.array(text).readonly().optional().describe("The first group has the lines that no other lists"),
});

export const describedLineFields = {
  displayName: text.optional().describe("Of its charge"),
  priceIndex: z.int().optional().describe("Its price's place in the invoice's `prices`"),
};

export const legalInvoiceFields = {
  taxes: z.array(z.object({ code: text, percent: decimalText, base: decimalText, amount: decimalText })).readonly(),
  totalWithTax: decimalText,
  taxGroups: z.array(taxGroupSchema).readonly().describe("The parts of `total` that are taxed alike"),
  issuedAt: instantText.nullable().describe("Null on a draft"),
  dueAt: instantText.nullable().describe("Null on a draft, a credit note, and an invoice that version 0.1 issued"),
  timezone: text.nullable().describe("Of the dates on its documents"),
  seller: partySchema
    .extend({
      note: text.optional(),
      logoVersion: z.int().optional().describe("The catalog version that has the logo"),
    })
    .nullable(),
  buyer: partySchema.extend({
    purchaseOrder: text.optional(),
    accounts: z
      .array(z.object({ customer: text, name: text }))
      .readonly()
      .optional()
      .describe("In an account tree: the names of the customers that have lines"),
  }),
  planName: text.optional().describe("The plan's `displayName`"),
  prices: z.array(statedPriceSchema).readonly().describe("Those of its lines, as the price list states them"),
};
