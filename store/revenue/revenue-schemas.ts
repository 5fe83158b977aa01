import { z } from "zod";
import { monthSchema, PART_KINDS } from "../../domain/accounting/index.js";
import { currencySchema, nameSchema } from "../../domain/documents/index.js";

export const MAX_MONTHS = 24;

const money = z.string().meta({ format: "decimal" });
const flag = z.enum(["true", "false"]).transform((text) => text === "true");

export const monthsSchema = z.object({
  first: monthSchema.optional().describe("Such as 2026-01. By default 11 months before `last`"),
  last: monthSchema.optional().describe("By default the present month"),
  refresh: flag.optional().describe("Works the open months out again, however recent their figures are"),
});

export const figureSchema = z.object({ month: monthSchema, currency: currencySchema });

export const sliceSchema = figureSchema.extend({
  plan: nameSchema.optional(),
  noPlan: flag.optional().describe("Only what belongs to no plan"),
  kind: z.enum(PART_KINDS).optional(),
  charge: nameSchema.optional(),
  meter: nameSchema.optional(),
});

const partShape = {
  plan: z.string().nullable(),
  kind: z.enum(PART_KINDS),
  charge: z.string().nullable().describe("Of usage and of a flat price"),
  meter: z.string().nullable(),
  amount: money,
};

const deferralSchema = z.object({ opening: money, added: money, released: money, closing: money });

export const revenueSchema = z
  .object({
    months: z.array(
      z.object({
        month: z.string(),
        closed: z.boolean(),
        asOf: z
          .string()
          .meta({ format: "date-time" })
          .nullable()
          .describe("Null, with no figures, until it is worked out"),
        currencies: z.array(
          z.object({
            currency: z.string(),
            revenue: money.describe("The journal's account `revenue`"),
            parts: z.array(z.object(partShape)).describe("They add up to `revenue`"),
            deferred: deferralSchema.describe("The journal's account `deferred`"),
          }),
        ),
      }),
    ),
    progress: z
      .object({ done: z.int(), customers: z.int() })
      .nullable()
      .describe("Null once the figures are up to date. Until then, each request works out more"),
  })
  .meta({ id: "Revenue" });

const customerShape = { customer: z.string(), name: z.string().nullable() };
export const earnerSchema = z.object({ ...customerShape, amount: money });
export const deferrerSchema = deferralSchema.extend(customerShape);
export const invoicePartSchema = z.object({
  invoice: z.string().nullable().describe("The id of the invoice or draft that has its lines"),
  number: z.int().nullable(),
  member: z.string().nullable().describe("In an account tree: the customer whose lines they are"),
  ...partShape,
});

export type Revenue = z.output<typeof revenueSchema>;
export type Figure = z.output<typeof figureSchema>;
export type Slice = z.output<typeof sliceSchema>;
export type Earner = z.output<typeof earnerSchema>;
export type Deferrer = z.output<typeof deferrerSchema>;
export type InvoicePart = z.output<typeof invoicePartSchema>;
