import {
  amountDue,
  fromStripeAmount,
  isVoid,
  type Settlement,
  STRIPE_PREFIX,
  type Standing,
} from "../../domain/payments/index.js";
import { SECOND_US } from "../../domain/values/index.js";
import type { Needs } from "../../store/needs.js";
import { addSettlements, lockStandings, type Push, readStanding, setPushStatus } from "../../store/payments/index.js";

/** Stripe's invoice, from a call or a webhook. Times are in seconds. */
export interface InvoiceNews {
  readonly id: string;
  readonly status?: string | null;
  readonly pre_payment_credit_notes_amount?: number | null;
  readonly status_transitions?: { readonly paid_at?: number | null; readonly voided_at?: number | null } | null;
}

/** An attempt to collect that failed. */
export interface Failure {
  readonly id: string;
  readonly created?: number;
}

/** In Stripe, paid and void are for good, so news that is repeated or comes late changes nothing. */
export async function settleInvoice(
  { db, clock }: Needs<"clock" | "db">,
  push: Push,
  news: InvoiceNews,
  failure: Failure | undefined = news.status === "uncollectible" ? { id: "uncollectible" } : undefined,
): Promise<void> {
  const hasEnded = news.status === "paid" || news.status === "void";
  if (!hasEnded && !failure) return;
  await db.transaction(async (tx) => {
    await lockStandings(tx, push.customer);
    const nowUs = clock.nowUs();
    const standing = await readStanding(tx, push.id);
    const { paid_at, voided_at } = news.status_transitions ?? {};
    const seconds = hasEnded ? (paid_at ?? voided_at) : failure?.created;
    // Whatever Stripe's clock says, it lies between the invoice and now.
    const occurredUs = Math.min(Math.max(seconds ? seconds * SECOND_US : nowUs, push.created_at), nowUs);
    const outcome = hasEnded
      ? endOf(standing, news)
      : { id: STRIPE_PREFIX + failure?.id, kind: "failure" as const, amount: 0n };
    if (outcome) await addSettlements(tx, standing, [{ ...outcome, invoiceId: push.id, occurredUs }], nowUs);
    if (hasEnded) await setPushStatus(tx, push.id, "done");
  });
}

/**
 * What Stripe took from the customer's balance there, or carried to it as too small to charge, counts as paid. An
 * invoice that was settled elsewhere and then voided in Stripe stays paid.
 */
function endOf(standing: Standing, news: InvoiceNews): Pick<Settlement, "id" | "kind" | "amount"> | undefined {
  const id = STRIPE_PREFIX + news.id;
  const credited = fromStripeAmount(news.pre_payment_credit_notes_amount ?? 0, standing.currency);
  const amount = news.status === "paid" ? standing.total - credited : amountDue(standing);
  if (amount <= 0n || isVoid(standing)) return undefined;
  return { id, kind: news.status === "paid" ? "payment" : "void", amount };
}
