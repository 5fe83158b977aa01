import { toStripeAmount } from "../../domain/payments/index.js";
import { codeOf, decimal, messageOf } from "../../domain/values/index.js";
import { type Stripe, stripeFaultOf } from "../../infra/payments/stripe-client.js";
import { findItem } from "../../store/contracts/index.js";
import { isTopUpDue, type Push, setPushStatus, setTopUpInvoice } from "../../store/payments/index.js";
import { createGrant } from "../../store/wallet/index.js";
import type { Runtime } from "../runtime/index.js";
import type { Attempt } from "./attempt.js";

/** Stripe's payment, from a call or a webhook. */
export interface IntentNews {
  readonly status?: string | null;
  readonly last_payment_error?: { readonly message?: string | null } | null;
}

/** Charges the saved payment method once for one fall of the balance. A decline is not tried again. */
export async function chargeTopUp(attempt: Attempt): Promise<void> {
  const { runtime, push, claim } = attempt;
  const intent = await findIntent(attempt);
  if (intent === undefined && !(await isTopUpDue(runtime.db, push))) {
    return setPushStatus(runtime.db, push.id, "skipped");
  }
  const { id, ...news } = intent ?? (await charge(attempt));
  if (id !== undefined && id !== push.stripe_id) await claim.renew({ stripe_id: id });
  await settleTopUp(runtime, push, news);
}

async function findIntent(attempt: Attempt): Promise<Stripe.PaymentIntent | undefined> {
  const { stripe_customer: customer, stripe_id: id, created_at } = attempt.push;
  if (id !== null) return (await attempt.stripe()).paymentIntents.retrieve(id);
  return (await attempt.made((stripe, paging) => stripe.paymentIntents.list({ customer, ...paging }), created_at))[0];
}

async function charge(attempt: Attempt): Promise<IntentNews & { id?: string }> {
  const { stripe_customer: customer, currency, amount, tax } = attempt.push;
  try {
    const method = await savedMethod(attempt);
    if (method === undefined) return { last_payment_error: { message: `${customer} has no default payment method` } };
    const params = {
      amount: toStripeAmount(decimal(amount as string) + decimal(tax ?? "0"), currency),
      currency: currency.toLowerCase(),
      customer,
      payment_method: method,
      confirm: true,
      off_session: true,
      metadata: attempt.metadata,
    };
    return await (await attempt.stripe()).paymentIntents.create(params, attempt.once("charge"));
  } catch (error) {
    if (!stripeFaultOf(error)?.refused && codeOf(error) !== "pushRefused") throw error;
    const { payment_intent } = error as Partial<Stripe.errors.StripeError>;
    return { id: payment_intent?.id, last_payment_error: { message: messageOf(error) } };
  }
}

/** The customer's default, or else its only card. */
async function savedMethod(attempt: Attempt): Promise<string | undefined> {
  const { stripe_customer: id } = attempt.push;
  const customer = await (await attempt.stripe()).customers.retrieve(id);
  if (customer.deleted) return undefined;
  const chosen = customer.invoice_settings?.default_payment_method ?? customer.default_source;
  if (chosen) return typeof chosen === "string" ? chosen : chosen.id;
  const { data } = await (await attempt.stripe()).paymentMethods.list({ customer: id, type: "card", limit: 2 });
  return data.length === 1 ? data[0]?.id : undefined;
}

/** The grant is named by the push, so it is given once. A declined payment that the customer then completes gives it too. */
export async function settleTopUp(runtime: Runtime, push: Push, news: IntentNews): Promise<void> {
  const { db } = runtime;
  if (news.status === "processing") return setPushStatus(db, push.id, "open");
  if (news.status !== "succeeded") {
    return setPushStatus(db, push.id, "declined", news.last_payment_error?.message ?? `The payment is ${news.status}`);
  }
  const amount = decimal(push.amount as string);
  await db.transaction(async (tx) => {
    const [id, { customer, currency }] = [`top-up:${push.id}`, push];
    // Credit lowers later invoices before tax, so this is the sale that is taxed, exempt or reverse charged.
    const invoice = push.tax !== null;
    await createGrant(runtime, tx, customer, { id, amount, paid: amount, currency, invoice });
    const bought = await findItem(tx, { customer, kind: "grant", id });
    if (bought) await setTopUpInvoice(tx, push.id, bought.period.id);
    await setPushStatus(tx, push.id, "done");
  });
}
