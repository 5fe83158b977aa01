import { codeOf, DAY_US, HOUR_US, messageOf, SECOND_US } from "../../domain/values/index.js";
import { type StripeClient, stripeFaultOf } from "../../infra/payments/stripe-client.js";
import { type Push, PushClaim, setPushStatus, stripeCustomersOf } from "../../store/payments/index.js";
import type { Runtime } from "../runtime/index.js";
import { Attempt } from "./attempt.js";
import { chargeTopUp } from "./charge-top-up.js";
import { pushCreditNote } from "./push-credit-note.js";
import { pushInvoice } from "./push-invoice.js";

const STEPS: Record<Push["kind"], (attempt: Attempt) => Promise<void>> = {
  invoice: pushInvoice,
  creditNote: pushCreditNote,
  topUp: chargeTopUp,
};

const MINUTE_US = 60 * SECOND_US;

/** Makes one attempt at one push. True when the next may follow at once. */
export async function pushNext(runtime: Runtime, client: StripeClient, signal: AbortSignal): Promise<boolean> {
  const claim = await PushClaim.take(runtime);
  if (claim === undefined) return false;
  const { push } = claim;
  try {
    if (push.status === "refused") await followCustomer(runtime, claim);
    await STEPS[push.kind](new Attempt(runtime, claim, client, signal));
    // Webhooks tell of a payment. Looking again makes up for one that is lost.
    await claim.release(later(runtime, push, push.kind === "topUp" ? MINUTE_US : HOUR_US, 7 * DAY_US));
    return true;
  } catch (error) {
    if (signal.aborted) await claim.release(0);
    else return fail(runtime, claim, error);
    return false;
  }
}

/** Each wait is as long as the push is old, within bounds. */
function later({ clock }: Runtime, push: Push, leastUs: number, mostUs: number): number {
  return clock.nowUs() + Math.min(Math.max(clock.nowUs() - push.created_at, leastUs), mostUs);
}

/** A wrong `stripeCustomerId` is mended by changing it. */
async function followCustomer({ db }: Runtime, claim: PushClaim): Promise<void> {
  const { customer, stripe_id } = claim.push;
  const current = (await stripeCustomersOf(db, [customer])).get(customer);
  if (stripe_id === null && current !== undefined) await claim.renew({ stripe_customer: current });
}

async function fail(runtime: Runtime, claim: PushClaim, error: unknown): Promise<boolean> {
  const { db, clock, logger } = runtime;
  const { push } = claim;
  const fault = stripeFaultOf(error);
  const message = fault?.message ?? messageOf(error);
  const about = { push: push.id, customer: push.customer };
  if (fault?.refused || codeOf(error) === "pushRefused") {
    logger.error(about, `A push to Stripe was refused: ${message}`);
    if (push.status === "pending") await setPushStatus(db, push.id, "refused");
    await claim.release(later(runtime, push, MINUTE_US, DAY_US), { error: message, newKeys: true });
    return true;
  }
  logger.warn(about, `A push to Stripe failed, and will be tried again: ${message}`);
  const waitUs = Math.min(2 ** (push.attempts - 1) * SECOND_US, MINUTE_US);
  // A new key could repeat a charge or a credit that Stripe is still making up its mind about, but a draft moves no money.
  const newKeys = push.kind === "invoice" && push.status !== "open" && fault?.replayed;
  await claim.release(clock.nowUs() + waitUs, { error: message, newKeys });
  return false;
}
