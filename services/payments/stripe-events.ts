import { z } from "zod";
import { parseWith } from "../../domain/documents/index.js";
import { MeterlineError } from "../../domain/values/index.js";
import { verifiedEvent } from "../../infra/payments/stripe-client.js";
import { findPushByStripeId } from "../../store/payments/index.js";
import { readHalt } from "../../store/recovery/index.js";
import type { Runtime } from "../runtime/index.js";
import { settleTopUp } from "./charge-top-up.js";
import { settleInvoice } from "./settle-invoice.js";

/** The status that each type of event leaves its object in. */
const STATUS_AFTER = new Map([
  ["invoice.paid", "paid"],
  ["invoice.payment_succeeded", "paid"],
  ["invoice.payment_failed", "open"],
  ["invoice.marked_uncollectible", "uncollectible"],
  ["invoice.voided", "void"],
  ["payment_intent.succeeded", "succeeded"],
  ["payment_intent.payment_failed", "requires_payment_method"],
  ["payment_intent.canceled", "canceled"],
]);

const seconds = z.int().nullish();

/** Only fields that every version of Stripe's API has. */
const eventSchema = z.object({
  id: z.string().max(255),
  created: z.int().optional(),
  data: z.object({
    object: z.object({
      id: z.string().max(255),
      pre_payment_credit_notes_amount: z.int().nullish(),
      status: z.string().nullish(),
      status_transitions: z.object({ paid_at: seconds, voided_at: seconds }).nullish(),
      last_payment_error: z.object({ message: z.string().nullish() }).nullish(),
    }),
  }),
});

/** False for an event about anything that Meterline did not send. */
export async function takeStripeEvent(runtime: Runtime, body: string, signature: string | undefined): Promise<boolean> {
  const secret = runtime.config.stripeWebhookSecret;
  if (secret === undefined) throw new MeterlineError("notFound", "STRIPE_WEBHOOK_SECRET is not set");
  const event = await verifiedEvent(body, signature, secret);
  const { type } = parseWith(z.object({ type: z.string() }), event, "invalidRequest");
  const status = STATUS_AFTER.get(type);
  if (status === undefined) return false;
  const { id, created, data } = parseWith(eventSchema, event, "invalidRequest");
  // A restored database may not know the push yet. Stripe sends again what is refused.
  const { halt } = await readHalt(runtime.db);
  if (halt) throw new MeterlineError(halt.code, halt.message);
  const push = await findPushByStripeId(runtime.db, data.object.id);
  if (push === undefined) return false;

  const news = { ...data.object, status };
  if (push.kind === "topUp") await settleTopUp(runtime, push, news);
  else if (type === "invoice.payment_failed") await settleInvoice(runtime, push, news, { id, created });
  // A payment can succeed and leave a part of the invoice unpaid.
  else if (type !== "invoice.payment_succeeded" || data.object.status !== "open") {
    await settleInvoice(runtime, push, news);
  }
  return true;
}
