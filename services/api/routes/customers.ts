import { z } from "zod";
import { instantSchema, nameSchema } from "../../../domain/documents/index.js";
import { billingSchema } from "../../../domain/parties/index.js";
import { type JsonObject, LATEST_US } from "../../../domain/values/index.js";
import {
  getCustomer,
  listCustomers,
  putCustomer,
  readPresentLevels,
  readUsage,
} from "../../../store/accounts/index.js";
import type { Needs } from "../../../store/needs.js";
import type { App } from "../app.js";
import { storedBillingSchema } from "../legal-schemas.js";
import { decimalText, idParams, instantText, listOf, newestFirst, pageQuery } from "../schemas.js";

const MAX_METADATA_BYTES = 16 * 1024;

const metadataSchema = z.record(z.string(), z.unknown());
const enforcementSchema = z.strictObject({
  onOutage: z.enum(["admit", "refuse"]).optional().describe("What enforcement does while it cannot reach Meterline"),
});

const customerSchema = z
  .object({
    id: z.string().describe("The `customer` of its events"),
    name: z.string().nullable(),
    metadata: metadataSchema,
    enforcement: enforcementSchema,
    billing: storedBillingSchema,
    parent: z.string().nullable(),
    createdAt: instantText,
  })
  .meta({ id: "Customer" });

const ignored = z.string().optional().describe("Ignored, so that what GET gave can be sent back");
const profileSchema = z.strictObject({
  name: z.string().max(1000).nullish(),
  metadata: metadataSchema
    .refine((metadata) => Buffer.byteLength(JSON.stringify(metadata)) <= MAX_METADATA_BYTES, "must be at most 16 KB")
    .optional(),
  enforcement: enforcementSchema.optional(),
  billing: billingSchema.nullish().describe("Replaced as a whole. It is kept if left out, and null clears it"),
  parent: nameSchema
    .nullish()
    .describe("The customer above it in an account tree, whose root pays. Left out, it stays"),
  id: ignored,
  createdAt: ignored,
});

const periodUsageSchema = z
  .object({
    periodStart: instantText,
    periodEnd: instantText,
    plan: z.string().nullable(),
    subscriptionId: z.string().nullable(),
    currency: z.string(),
    charges: z
      .array(
        z.object({
          charge: z.string(),
          meter: z.string(),
          group: z.record(z.string(), z.string().nullable()),
          from: instantText.optional().describe("With `to`, where a change of terms bounds the entry"),
          to: instantText.optional(),
          quantity: decimalText,
          allowance: decimalText.nullable(),
          allowanceTaken: decimalText
            .optional()
            .describe("What earlier parts of the cycle have taken of the allowance"),
          unlimited: z.boolean(),
          covered: decimalText,
          billable: decimalText,
          cost: decimalText,
        }),
      )
      .readonly(),
    cost: decimalText.describe("Of the charges, unrounded, before fees, bounds, discounts and credit"),
  })
  .meta({ id: "PeriodUsage" });

const levelSchema = z.object({
  meter: z.string(),
  level: decimalText.describe("The sum over its resources, before the meter's multiplier"),
  resources: z.int().describe("How many have a level other than 0"),
  since: instantText.nullable().describe("When the latest of those was set"),
});

const usageQuery = pageQuery
  .extend({
    at: instantSchema.optional().describe("The period that holds this time. By default the current one"),
    from: instantSchema.optional().describe("The periods that end after this time"),
    to: instantSchema.optional().describe("The periods that start before this time"),
  })
  .refine(({ at, from, to }) => at === undefined || (from ?? to) === undefined, {
    path: ["at"],
    error: "cannot be given with from or to",
  });

export function addCustomerRoutes(
  app: App,
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
): void {
  const config = { scope: "read" } as const;

  app.get(
    "/customers",
    {
      config,
      schema: {
        summary: "List customers",
        querystring: pageQuery.extend({
          search: z.string().optional().describe("A prefix of the id"),
          find: nameSchema
            .optional()
            .describe("A prefix of the id, or the starts of words in the name or legal name, in any case"),
          parent: nameSchema.optional().describe("Only those directly below this customer"),
          order: newestFirst.describe("The last to be created first. Without it, by id"),
        }),
        response: { 200: listOf(customerSchema) },
      },
    },
    ({ query }) => listCustomers(runtime.db, query),
  );

  app.get(
    "/customers/:id",
    { config, schema: { summary: "One customer", params: idParams, response: { 200: customerSchema } } },
    ({ params }) => getCustomer(runtime.db, params.id),
  );

  app.put(
    "/customers/:id",
    {
      config: { scope: "admin" },
      schema: {
        summary: "Create a customer, or replace its details",
        params: idParams,
        headers: z.looseObject({
          "if-none-match": z.literal("*").optional().describe("Only create: a customer that exists gets 409"),
        }),
        body: profileSchema,
        response: { 200: customerSchema },
      },
    },
    ({ params, headers, body: { name, metadata, enforcement, billing, parent } }) =>
      putCustomer(
        runtime,
        params.id,
        {
          name,
          metadata: metadata as JsonObject | undefined,
          enforcement,
          billing: billing === null ? {} : billing,
        },
        parent,
        headers["if-none-match"] === "*",
      ),
  );

  app.get(
    "/customers/:id/levels",
    {
      config,
      schema: {
        summary: "The present level of each gauge that the customer's plan bills, such as its seats",
        params: idParams,
        response: { 200: listOf(levelSchema) },
      },
    },
    async ({ params }) => ({ data: await readPresentLevels(runtime, params.id), next: null }),
  );

  app.get(
    "/customers/:id/usage",
    {
      config,
      schema: {
        summary: "Usage and its cost, by period and charge",
        params: idParams,
        querystring: usageQuery,
        response: { 200: listOf(periodUsageSchema) },
      },
    },
    ({ params, query }) => {
      const { at = runtime.clock.nowUs(), from, to } = query;
      const span = (from ?? to) === undefined ? { atUs: at } : { fromUs: from ?? 0, toUs: to ?? LATEST_US };
      return readUsage(runtime, params.id, span, query);
    },
  );
}
