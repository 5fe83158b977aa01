import { z } from "zod";
import { nameSchema } from "../documents/index.js";
import { logoSchema } from "./logo.js";

export const TAX_TREATMENTS = ["standard", "exempt", "reverseCharge"] as const;
export type TaxTreatment = (typeof TAX_TREATMENTS)[number];

const MAX_TAXES = 10;
/** Regions that `Intl` knows and that ISO 3166-1 does not assign to a country. */
const NOT_COUNTRIES = "AC CP CQ DG EA EU EZ IC QO TA UN XA XB ZZ".split(" ");

export function isCountry(code: string): boolean {
  if (!/^[A-Z]{2}$/.test(code) || NOT_COUNTRIES.includes(code)) return false;
  const name = new Intl.DisplayNames("en", { type: "region", fallback: "none" }).of(code);
  return name !== undefined && new Intl.Locale(`und-${code}`).region === code;
}

/** What is printed on an invoice. */
export const wordingSchema = nameSchema.refine((text) => text.trim() !== "", "must not be blank");
const paragraphSchema = z.string().trim().min(1).max(1000);

const addressSchema = z
  .strictObject({
    line1: wordingSchema,
    line2: wordingSchema,
    city: wordingSchema,
    postalCode: wordingSchema,
    region: wordingSchema,
    country: z
      .string()
      .transform((code) => code.toUpperCase())
      .refine(isCountry, "must be an ISO 3166-1 country code, such as DE or GB"),
  })
  .partial();

export const sellerSchema = z.strictObject({
  name: wordingSchema,
  taxId: wordingSchema.optional().describe("A VAT number starts with its country's prefix"),
  address: addressSchema.optional(),
  note: paragraphSchema.optional().describe("Printed under the totals, such as how to pay and your register entry"),
  logo: logoSchema.optional(),
});

export const billingSchema = z
  .strictObject({
    legalName: wordingSchema.describe("By default the customer's `name`, or else its id"),
    address: addressSchema,
    taxId: wordingSchema,
    purchaseOrder: wordingSchema,
    taxes: z
      .array(nameSchema)
      .max(MAX_TAXES)
      .refine((codes) => new Set(codes).size === codes.length, "must not name a tax twice")
      .describe("Codes from the catalog's `taxes`"),
    taxTreatment: z.enum(TAX_TREATMENTS).describe("By default standard. With the others, no tax is charged"),
    exemptionReason: wordingSchema.describe("Printed where the treatment is exempt, such as the law that says so"),
    stripeCustomerId: wordingSchema,
  })
  .partial();

export type Address = z.output<typeof addressSchema>;
export type Billing = z.output<typeof billingSchema>;
