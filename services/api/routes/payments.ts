import { z } from "zod";
import { nameSchema } from "../../../domain/documents/index.js";
import { PAYMENT_STATUSES, paymentRequestSchema, SETTLEMENT_KINDS } from "../../../domain/payments/index.js";
import {
  listPushes,
  PUSH_KINDS,
  PUSH_STATUSES,
  readInvoicePayments,
  recordPayment,
  requestPush,
} from "../../../store/payments/index.js";
import { takeStripeEvent } from "../../payments/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";
import { idempotencyHeaders, idempotent } from "../idempotent.js";
import { decimalText, idParams, instantText, listOf, pageQuery } from "../schemas.js";

const paymentFields = {
  id: z.string(),
  invoiceId: z.string(),
  kind: z.enum(SETTLEMENT_KINDS),
  amount: decimalText.describe("What it takes off the amount due"),
  currency: z.string(),
  time: instantText,
  otherInvoiceId: z.string().nullable().describe("Of a credit: the invoice that it came from or went to"),
};

const balanceFields = {
  paymentStatus: z.enum(PAYMENT_STATUSES),
  amountDue: decimalText.describe("With tax. Negative where the customer is owed"),
};

const pushSchema = z
  .object({
    id: z.string().describe("The invoice's, except on a top-up"),
    kind: z.enum(PUSH_KINDS),
    customer: z.string(),
    stripeCustomerId: z.string(),
    status: z.enum(PUSH_STATUSES),
    stripeId: z.string().nullable(),
    error: z.string().nullable().describe("Why the last attempt failed"),
    createdAt: instantText,
  })
  .meta({ id: "StripePush" });

const paymentsSchema = listOf(z.object(paymentFields).meta({ id: "Payment" })).extend({
  ...balanceFields,
  stripe: pushSchema.nullable(),
});

export function addPaymentRoutes(app: App, runtime: Runtime): void {
  app.post(
    "/invoices/:id/payments",
    {
      schema: {
        summary: "Record a payment or a refund that did not go through Stripe",
        params: idParams,
        headers: idempotencyHeaders,
        body: paymentRequestSchema,
        response: { 201: z.object({ ...paymentFields, ...balanceFields }) },
      },
    },
    async (request, reply) => {
      const payment = await idempotent(runtime, request, (tx) =>
        recordPayment(runtime, tx, request.params.id, request.body),
      );
      return reply.code(201).send(payment);
    },
  );
  app.get(
    "/invoices/:id/payments",
    {
      config: { scope: "read" },
      schema: {
        summary: "What is due on a final invoice, and why",
        params: idParams,
        response: { 200: paymentsSchema },
      },
    },
    ({ params }) => readInvoicePayments(runtime, params.id),
  );
  app.post(
    "/invoices/:id/push",
    {
      schema: {
        summary: "Send an invoice to Stripe that was left out or refused",
        description: "The invoicer does it soon after. Repeating it is safe.",
        params: idParams,
        response: { 202: pushSchema },
      },
    },
    async ({ params }, reply) => reply.code(202).send(await requestPush(runtime, params.id)),
  );
  app.get(
    "/stripe/pushes",
    {
      config: { scope: "read" },
      schema: {
        summary: "List what is sent to Stripe, oldest first",
        querystring: pageQuery.extend({ status: z.enum(PUSH_STATUSES).optional(), customer: nameSchema.optional() }),
        response: { 200: listOf(pushSchema) },
      },
    },
    ({ query }) => listPushes(runtime.db, query),
  );
  app.post(
    "/webhooks/stripe",
    {
      config: { scope: "public", body: "text", awaitsLedger: true },
      schema: {
        summary: "For Stripe: take a signed event",
        headers: z.looseObject({ "stripe-signature": z.string().optional() }),
        body: z.string(),
        response: { 200: z.object({ known: z.boolean().describe("It is about something that Meterline sent") }) },
      },
    },
    async ({ body, headers }) => ({ known: await takeStripeEvent(runtime, body, headers["stripe-signature"]) }),
  );
}
