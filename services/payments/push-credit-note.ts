import type { LegalInvoice } from "../../domain/invoicing/index.js";
import {
  amountDue,
  CREDIT_PREFIX,
  creditPair,
  fromStripeAmount,
  isVoid,
  type Settlement,
  STRIPE_PREFIX,
  toStripeAmount,
} from "../../domain/payments/index.js";
import { grouped, MeterlineError, sumOf } from "../../domain/values/index.js";
import type { Stripe } from "../../infra/payments/stripe-client.js";
import {
  addSettlements,
  creditTargets,
  findPushBefore,
  findPushByStripeId,
  findPushes,
  lockStandings,
  type Push,
  payableInvoice,
  readStanding,
  readStandings,
  setPushStatus,
  wakePushes,
} from "../../store/payments/index.js";
import type { Attempt } from "./attempt.js";
import { earliestPushUs } from "./push-invoice.js";

/**
 * Stripe has a credit note only against an invoice, and for no more than that invoice's total. So a negative invoice
 * goes against those that it corrects, then against the customer's last, and any rest to the customer's balance.
 */
export async function pushCreditNote(attempt: Attempt): Promise<void> {
  const { runtime, push, claim } = attempt;
  const { db } = runtime;
  const [invoice, standing] = [await payableInvoice(db, push.id), await readStanding(db, push.id)];
  const targets = await targetsOf(attempt, invoice);
  // What Meterline has taken off invoices that Stripe collects is for Stripe to take off. The rest is settled already.
  const applied = standing.settlements.filter(({ otherInvoiceId }) => targets.some(({ id }) => id === otherInvoiceId));
  const owed = -(amountDue(standing) + sumOf(applied, ({ amount }) => amount));
  // Money goes back the way that it came. For an invoice of zero, it came with those that were deducted.
  const sources = invoice.corrects ? await readStandings(db, await creditTargets(db, invoice)) : [];
  const source = sources.find(({ total }) => total > 0n);
  const isElsewhere = source !== undefined && !targets.some(({ id }) => id === source.id);
  let left = isElsewhere ? 0 : toStripeAmount(owed, push.currency);

  const customer = push.stripe_customer;
  const sinceUs = earliestPushUs(invoice);
  const notes = await attempt.made((stripe, paging) => stripe.creditNotes.list({ customer, ...paging }), sinceUs);
  const credits = await attempt.made(
    (stripe, paging) => stripe.customers.listBalanceTransactions(customer, paging),
    sinceUs,
  );
  // One that a credit note brought about is counted with that note.
  const direct = credits.filter(({ credit_note }) => !credit_note);
  for (const { amount } of [...notes, ...direct]) left -= Math.abs(amount);

  const description = `Credit note ${invoice.number}`;
  const metadata = { ...attempt.metadata, meterline_number: String(invoice.number) };
  for (const target of targets) {
    if (left <= 0 || notes.some((note) => invoiceIdOf(note) === target.stripe_id)) continue;
    const note = await creditAgainst(attempt, target.stripe_id as string, left, { memo: description, metadata });
    if (note) notes.push(note);
    left -= note?.amount ?? 0;
  }
  if (left > 0) {
    const params = { amount: -left, currency: push.currency.toLowerCase(), description, metadata };
    const { customers } = await attempt.stripe();
    direct.push(await customers.createBalanceTransaction(customer, params, attempt.once("balance")));
  }
  const made = [...notes, ...direct];
  if (made[0]) await claim.renew({ stripe_id: made[0].id });
  await record(attempt, made.length > 0 ? applied : [], notes, direct);
}

/** The invoices in Stripe that it may go against, in order. */
async function targetsOf({ runtime, push }: Attempt, invoice: LegalInvoice): Promise<Push[]> {
  const { db } = runtime;
  const ids = await creditTargets(db, invoice);
  const named = (await findPushes(db, ids)).sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  const before = await findPushBefore(db, push);
  const all = [...named, ...(before && !ids.includes(before.id) ? [before] : [])].filter(
    ({ kind, currency, customer, status }) =>
      kind === "invoice" && currency === push.currency && customer === push.customer && status !== "skipped",
  );
  const missing = all.find(({ status }) => status === "pending" || status === "refused");
  if (missing) throw new MeterlineError("pushRefused", `It waits for the invoice ${missing.id}, which Stripe lacks`);
  const standings = await readStandings(
    db,
    all.map(({ id }) => id),
  );
  return all.filter(
    ({ id, stripe_customer }) =>
      stripe_customer === push.stripe_customer && !standings.some((each) => each.id === id && isVoid(each)),
  );
}

/** For as much as the invoice can take. What is beyond its unpaid part goes to the customer's balance. */
async function creditAgainst(
  attempt: Attempt,
  id: string,
  wanted: number,
  wording: Pick<Stripe.CreditNoteCreateParams, "memo" | "metadata">,
): Promise<Stripe.CreditNote | undefined> {
  const theirs = await (await attempt.stripe()).invoices.retrieve(id);
  if (theirs.status === "void") {
    await wakePushes(attempt.runtime.db, [((await findPushByStripeId(attempt.runtime.db, id)) as Push).id]);
    throw new MeterlineError("pushRefused", `It waits until Meterline has recorded that ${id} is void`);
  }
  const credited = (theirs.pre_payment_credit_notes_amount ?? 0) + (theirs.post_payment_credit_notes_amount ?? 0);
  const amount = Math.min(wanted, theirs.total - credited);
  if (amount <= 0) return undefined;
  const paidPart = Math.max(amount - (theirs.status === "paid" ? 0 : (theirs.amount_remaining ?? amount)), 0);
  const params = { invoice: id, amount, ...(paidPart > 0 && { credit_amount: paidPart }), ...wording };
  const note = await (await attempt.stripe()).creditNotes.create(params, attempt.once(id));
  return { ...note, pre_payment_amount: note.pre_payment_amount ?? amount - paidPart };
}

function invoiceIdOf({ invoice }: Stripe.CreditNote): string {
  return typeof invoice === "string" ? invoice : invoice.id;
}

/**
 * Puts what Stripe did in the place of what Meterline had applied, which differs if a payment came in between. Credit
 * on the customer's balance in Stripe counts as refunded.
 */
async function record(
  { runtime, push }: Attempt,
  applied: readonly Settlement[],
  notes: readonly Stripe.CreditNote[],
  direct: readonly Stripe.CustomerBalanceTransaction[],
): Promise<void> {
  const { db, clock } = runtime;
  const [nowUs, { id, currency }] = [clock.nowUs(), push];
  const settlements = applied.flatMap(({ otherInvoiceId = "", amount }) =>
    creditPair(`${CREDIT_PREFIX}moved:`, id, otherInvoiceId, amount, nowUs),
  );
  let refunded = sumOf(direct, ({ amount }) => fromStripeAmount(-amount, currency));
  for (const [stripeId, own] of grouped(notes, invoiceIdOf)) {
    const target = (await findPushByStripeId(db, stripeId)) as Push;
    const lowered = sumOf(own, (note) => fromStripeAmount(note.pre_payment_amount, currency));
    settlements.push(...creditPair(STRIPE_PREFIX, id, target.id, lowered, nowUs));
    refunded += sumOf(own, (note) => fromStripeAmount(note.amount, currency)) - lowered;
  }
  if (refunded > 0n) {
    const refund = { invoiceId: id, id: `${STRIPE_PREFIX}balance`, amount: -refunded, occurredUs: nowUs };
    settlements.push({ ...refund, kind: "payment" });
  }
  await db.transaction(async (tx) => {
    await lockStandings(tx, push.customer);
    await addSettlements(tx, push, settlements, nowUs);
    await setPushStatus(tx, id, notes.length + direct.length > 0 ? "done" : "skipped");
    const { settlements: all } = await readStanding(tx, id);
    await wakePushes(
      tx,
      all.flatMap(({ otherInvoiceId }) => otherInvoiceId ?? []),
    );
  });
}
