import { z } from "zod";
import { type Negotiated, subscriptionSchema } from "../../../domain/catalog/index.js";
import { amendmentSchema } from "../../../domain/cycles/index.js";
import { instantSchema, timezoneSchema, writtenTimeSchema } from "../../../domain/documents/index.js";
import type { JsonObject } from "../../../domain/values/index.js";
import { pageOf, readCursor } from "../../../infra/db/page.js";
import { getCustomer } from "../../../store/accounts/index.js";
import {
  type ChangedSubscription,
  type Intent,
  makeChange,
  openPeriodsOf,
  previewChange,
  subscriptionsOf,
  toAmend,
  toCancel,
  toSubscribe,
} from "../../../store/cycles/index.js";
import type { WithPaymentStatus } from "../../../store/payments/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";
import { idempotencyHeaders, idempotent } from "../idempotent.js";
import { invoiceSchema } from "../invoice-schema.js";
import { idParams, instantText, listOf, pageQuery } from "../schemas.js";

/** A new negotiated term does not compile until it is shown, and can be amended. */
type EveryTerm = Record<keyof Negotiated, z.ZodType>;

const viewSchema = z.object({
  id: z.string(),
  customer: z.string(),
  plan: z.string(),
  status: z.enum(["scheduled", "active", "ended"]),
  start: instantText,
  end: instantText.nullable().describe("Its own end, or the start of the next subscription if that is sooner"),
  timezone: z.string(),
  ...({
    overrides: z.unknown().optional(),
    discounts: z.unknown().optional(),
    markupPercent: z.unknown().optional(),
    spendLimit: z.unknown().optional(),
    trialEnd: z.unknown().optional(),
    invoiceThreshold: z.unknown().optional(),
    addOn: z.unknown().optional(),
    quantity: z.unknown().optional(),
  } satisfies EveryTerm),
  createdAt: instantText,
  pending: z.boolean().describe("The change reaches back to rated usage, and takes effect when its replay is promoted"),
  replayJobId: z.string().nullable(),
});

const changedSchema = viewSchema.extend({
  dropped: z
    .array(viewSchema.omit({ pending: true, replayJobId: true }))
    .readonly()
    .describe("The scheduled changes that this one has removed, as they were"),
});

const dryRun = z.boolean().optional().describe("Store nothing, and answer with the invoices as they would be");
const previewSchema = z.object({
  invoices: z.array(invoiceSchema).describe("With `dryRun`: the drafts from the change on"),
});

const { shape: amendable } = amendmentSchema;
const patchSchema = amendmentSchema.extend({
  at: amendable.at.nullable(),
  ...({
    overrides: amendable.overrides.nullable(),
    discounts: amendable.discounts.nullable(),
    markupPercent: amendable.markupPercent.nullable(),
    spendLimit: amendable.spendLimit.nullable(),
    trialEnd: amendable.trialEnd.nullable(),
    invoiceThreshold: amendable.invoiceThreshold.nullable(),
    quantity: amendable.quantity.nullable(),
  } satisfies Omit<EveryTerm, "addOn">),
  dryRun,
  timezone: amendable.timezone.nullable(),
});

const requestSchema = subscriptionSchema.extend({
  customer: z.string().optional().describe("Ignored: the path names the customer"),
  start: instantSchema.nullish().describe("By default now"),
  end: instantSchema.nullish(),
  timezone: timezoneSchema.nullish(),
  trialEnd: subscriptionSchema.shape.trialEnd.nullable(),
  invoiceThreshold: subscriptionSchema.shape.invoiceThreshold.nullable(),
  dryRun,
});

const cancelSchema = z
  .strictObject({
    at: writtenTimeSchema.nullish().describe("By default now"),
    atPeriodEnd: z.boolean().optional(),
    dryRun,
  })
  .refine(({ at, atPeriodEnd }) => !atPeriodEnd || !at, {
    path: ["at"],
    error: "cannot be given with atPeriodEnd",
  });

export function addSubscriptionRoutes(app: App, runtime: Runtime): void {
  async function carryOut(
    request: Parameters<typeof idempotent>[1] & { readonly body: { readonly dryRun?: boolean } },
    intent: Intent,
  ): Promise<ChangedSubscription | { invoices: WithPaymentStatus[] }> {
    if (request.body.dryRun) return { invoices: await previewChange(runtime, intent) };
    const changed = await idempotent(runtime, request, (tx) => makeChange(runtime, tx, intent));
    // The change is made, so a failure here is left to the invoicer.
    await openPeriodsOf(runtime, changed.customer).catch((err: unknown) =>
      runtime.logger.warn({ err }, "Periods are not opened yet"),
    );
    return changed;
  }

  app.get(
    "/customers/:id/subscriptions",
    {
      config: { scope: "read" },
      schema: {
        summary: "List a customer's subscriptions",
        params: idParams,
        querystring: pageQuery,
        response: { 200: listOf(viewSchema) },
      },
    },
    async ({ params, query }) => {
      const after = readCursor(query.cursor, z.string());
      await getCustomer(runtime.db, params.id);
      const all = await subscriptionsOf(runtime, params.id);
      return pageOf(all.slice(all.findIndex(({ id }) => id === after) + 1), query.limit, ({ id }) => id);
    },
  );

  app.post(
    "/customers/:id/subscriptions",
    {
      config: { scope: "admin" },
      schema: {
        summary: "Subscribe a customer to a plan",
        params: idParams,
        headers: idempotencyHeaders,
        body: requestSchema,
        response: { 201: changedSchema, 200: previewSchema },
      },
    },
    async (request, reply) => {
      const given = Object.entries(fieldsOf(request.sentBody)).filter(([, value]) => value !== null);
      const made = await carryOut(request, toSubscribe(request.params.id, Object.fromEntries(given)));
      return "invoices" in made ? reply.code(200).send(made) : reply.code(201).send(made);
    },
  );

  app.patch(
    "/subscriptions/:id",
    {
      config: { scope: "admin" },
      schema: {
        summary: "Change a subscription's plan or terms, and keep the rest",
        description: "`null` clears a field. The answer is the subscription in force from `at`.",
        params: idParams,
        headers: idempotencyHeaders,
        body: patchSchema,
        response: { 200: z.union([changedSchema, previewSchema]) },
      },
    },
    (request) => carryOut(request, toAmend(request.params.id, fieldsOf(request.sentBody))),
  );

  app.post(
    "/subscriptions/:id/cancel",
    {
      config: { scope: "admin" },
      schema: {
        summary: "End a subscription",
        params: idParams,
        headers: idempotencyHeaders,
        body: cancelSchema,
        response: { 200: z.union([changedSchema, previewSchema]) },
      },
    },
    (request) => {
      const at = request.body.atPeriodEnd ? "periodEnd" : (request.body.at ?? undefined);
      return carryOut(request, toCancel(request.params.id, at));
    },
  );
}

function fieldsOf(body: unknown): JsonObject {
  const { dryRun: _, ...fields } = body as JsonObject;
  return fields;
}
