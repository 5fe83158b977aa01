import type { LegalInvoice } from "../../domain/invoicing/index.js";
import { amountDue, STRIPE_PREFIX, type Standing, stripeItemsOf, toStripeAmount } from "../../domain/payments/index.js";
import { DAY_US, type Decimal, MeterlineError, parseInstant, sumOf } from "../../domain/values/index.js";
import type { Stripe } from "../../infra/payments/stripe-client.js";
import { findPushes, payableInvoice, readStanding, setPushStatus, wakePushes } from "../../store/payments/index.js";
import type { Attempt } from "./attempt.js";
import { settleInvoice } from "./settle-invoice.js";

/**
 * Takes the invoice from wherever Stripe has it to open. Until its total is checked it is a draft that cannot advance,
 * and its id is stored before it can be paid.
 */
export async function pushInvoice(attempt: Attempt): Promise<void> {
  const { runtime, push, claim } = attempt;
  const { db } = runtime;
  const [invoice, standing] = [await payableInvoice(db, push.id), await readStanding(db, push.id)];
  const coming = await creditsComing(attempt, standing);
  const outside = settledOutside(standing, coming);
  const found = await findInStripe(attempt, invoice);
  if (!found && amountDue(standing) <= 0n && outside > 0n) {
    return setPushStatus(db, push.id, "skipped");
  }
  const total = toStripeAmount(standing.total, push.currency);
  let theirs = found ?? (await createDraft(attempt, invoice));
  const { id } = theirs;
  if (id !== push.stripe_id) await claim.renew({ stripe_id: id });

  if (theirs.status === "draft") theirs = await addItems(attempt, invoice, id, found !== undefined);
  if (theirs.total !== total || theirs.currency !== push.currency.toLowerCase()) {
    const totals = `${theirs.total} ${theirs.currency}, and not ${total} ${push.currency.toLowerCase()}`;
    throw new MeterlineError("pushRefused", `Stripe's invoice ${id} has a total of ${totals}`);
  }
  if (theirs.status === "draft") {
    // Stripe would charge the whole, and the credit would only go to the customer's balance.
    if (coming.length > 0) await claim.renew({ held: true });
    const params = { auto_advance: outside <= 0n && !push.held };
    theirs = await (await attempt.stripe()).invoices.finalizeInvoice(id, params, attempt.once(id, "finalize"));
  }
  if (outside > 0n && theirs.amount_remaining > 0) theirs = await collectLess(attempt, theirs, outside);
  if (coming.length === 0) theirs = await startCollection(attempt, theirs);
  await setPushStatus(db, push.id, "open");
  if (push.status !== "open") await wakePushes(db, coming);
  await settleInvoice(runtime, push, theirs);
}

/** The ids of the negative invoices that lower this one, and that Stripe does not have yet. */
async function creditsComing({ runtime }: Attempt, { settlements }: Standing): Promise<string[]> {
  const notes = await findPushes(
    runtime.db,
    settlements.flatMap(({ otherInvoiceId }) => otherInvoiceId ?? []),
  );
  return notes.flatMap(({ id, status }) => (status === "pending" || status === "refused" ? id : []));
}

/** What has lowered the invoice without Stripe: payments to others, and credit that is not on its own way there. */
function settledOutside({ settlements }: Standing, coming: readonly string[]): Decimal {
  const own = settlements.filter(({ id, kind }) => kind !== "void" && !id.startsWith(STRIPE_PREFIX));
  return sumOf(own, ({ amount, otherInvoiceId = "" }) => (coming.includes(otherInvoiceId) ? 0n : amount));
}

/** Only once, so that a collection that is paused in Stripe stays paused. */
async function startCollection(attempt: Attempt, theirs: Stripe.Invoice): Promise<Stripe.Invoice> {
  const { push, claim } = attempt;
  const isDue = (push.status !== "open" || push.held) && theirs.status === "open" && theirs.auto_advance === false;
  const started = isDue ? await (await attempt.stripe()).invoices.update(theirs.id, { auto_advance: true }) : theirs;
  if (push.held) await claim.renew({ held: false });
  return started;
}

/** No attempt can have been made before this, even by a database that has since gone back. */
export function earliestPushUs({ periodStart, finalizedAt }: LegalInvoice): number {
  return Math.min(parseInstant(periodStart) as number, parseInstant(finalizedAt) as number);
}

/** A draft that was deleted in Stripe is made again. */
async function findInStripe(attempt: Attempt, invoice: LegalInvoice): Promise<Stripe.Invoice | undefined> {
  const { stripe_customer: customer, stripe_id: id, status } = attempt.push;
  if (status === "open" && id !== null) return (await attempt.stripe()).invoices.retrieve(id);
  const made = await attempt.made(
    (stripe, paging) => stripe.invoices.list({ customer, ...paging }),
    earliestPushUs(invoice),
  );
  return made.find((each) => each.status !== "draft") ?? made.find((each) => each.id === id) ?? made[0];
}

async function createDraft(attempt: Attempt, invoice: LegalInvoice): Promise<Stripe.Invoice> {
  const { runtime, push } = attempt;
  const { current } = await runtime.catalogs.load(runtime.db);
  const [issuedUs = 0, dueUs = issuedUs] = [invoice.issuedAt, invoice.dueAt].map((time) => parseInstant(time));
  const collection: Stripe.InvoiceCreateParams =
    current?.catalog.spec.invoicing.stripeCollection === "send"
      ? { collection_method: "send_invoice", days_until_due: Math.round((dueUs - issuedUs) / DAY_US) }
      : { collection_method: "charge_automatically" };
  const params: Stripe.InvoiceCreateParams = {
    customer: push.stripe_customer,
    currency: push.currency.toLowerCase(),
    ...collection,
    auto_advance: false,
    pending_invoice_items_behavior: "exclude",
    description: `Invoice ${invoice.number}`,
    metadata: { ...attempt.metadata, meterline_number: String(invoice.number) },
  };
  return (await attempt.stripe()).invoices.create(params, attempt.once("draft"));
}

async function addItems(
  attempt: Attempt,
  invoice: LegalInvoice,
  id: string,
  resumes: boolean,
): Promise<Stripe.Invoice> {
  const { stripe_customer: customer, currency } = attempt.push;
  const lines = resumes ? await attempt.all((stripe, paging) => stripe.invoices.listLineItems(id, paging)) : [];
  const added = new Set(lines.map(({ metadata }) => metadata?.meterline_item));
  for (const [index, item] of stripeItemsOf(invoice).entries()) {
    if (added.has(String(index))) continue;
    const metadata = { ...attempt.metadata, meterline_item: String(index) };
    // A coupon that the customer has in Stripe must not change the total.
    const params = { ...item, customer, invoice: id, currency: currency.toLowerCase(), discountable: false, metadata };
    await (await attempt.stripe()).invoiceItems.create(params, attempt.once(id, index));
  }
  return (await attempt.stripe()).invoices.retrieve(id);
}

/** A credit note is the only way to have Stripe collect a part of an invoice. The customer is not sent this one. */
async function collectLess(attempt: Attempt, theirs: Stripe.Invoice, outside: Decimal): Promise<Stripe.Invoice> {
  const { id } = theirs;
  const notes = await attempt.made((stripe, paging) => stripe.creditNotes.list({ invoice: id, ...paging }));
  const lowered = notes.reduce((sum, note) => sum + (note.status === "void" ? 0 : note.amount), 0);
  const amount = Math.min(toStripeAmount(outside, attempt.push.currency) - lowered, theirs.amount_remaining);
  if (amount <= 0) return theirs;
  await (await attempt.stripe()).creditNotes.create(
    { invoice: id, amount, email_type: "none", memo: "Settled outside Stripe", metadata: attempt.metadata },
    attempt.once(id, "settled", notes.length),
  );
  return (await attempt.stripe()).invoices.retrieve(id);
}
