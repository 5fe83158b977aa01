import { z } from "zod";
import type { Account, Journal } from "../accounts/index.js";
import { customerInstant, MEMBERSHIPS, memberOf, tenuresOf } from "../cycles/index.js";
import {
  currencySchema,
  InvalidDocument,
  nameSchema,
  nonNegativeSchema,
  positiveSchema,
  writtenTimeSchema,
} from "../documents/index.js";
import { type Decimal, formatInstant, MeterlineError, ONE } from "../values/index.js";
import { checkScope, walletCurrency } from "../wallet/index.js";
import type { Item } from "./item.js";
import { checkMoney, ownInvoice, refuseField } from "./own-invoice.js";

export const MAX_COMMITMENTS = 1000;

export const commitmentRequestSchema = z.strictObject({
  id: nameSchema,
  type: z.enum(["prepaid", "postpaid"]).describe("Invoiced at its start and drawn down, or trued up at its end"),
  amount: positiveSchema,
  currency: currencySchema.nullish().describe("By default that of the customer's plan, else the catalog's"),
  start: writtenTimeSchema,
  end: writtenTimeSchema,
  charges: z.array(nameSchema).min(1).max(1000).nullish().describe("Only these draw on it; by default all"),
  rollover: nonNegativeSchema
    .refine((share) => share <= ONE, "must be a share from 0 to 1")
    .nullish()
    .describe("The share of what is left that is added to the commitment which starts at its end"),
});

export type CommitmentRequest = z.output<typeof commitmentRequestSchema>;

export interface Commitment {
  readonly customer: string;
  readonly id: string;
  readonly type: CommitmentRequest["type"];
  readonly currency: string;
  readonly amount: Decimal;
  readonly startUs: number;
  readonly endUs: number;
  readonly charges: readonly string[] | null;
  readonly rollover: Decimal;
  readonly createdUs: number;
}

export function commitmentOf({ catalogs, nowUs }: Journal, account: Account, request: CommitmentRequest): Commitment {
  const { customer, subscriptions } = account;
  const [startUs, endUs] = [customerInstant(subscriptions, request.start), customerInstant(subscriptions, request.end)];
  const { id, type, amount } = request;
  const currency =
    request.currency ??
    walletCurrency(catalogs, account, startUs) ??
    refuseField("currency", "is required: the customer has no plan");
  const charges = request.charges ? [...new Set(request.charges)].sort() : null;
  return {
    customer,
    id,
    type,
    currency,
    amount,
    startUs,
    endUs,
    charges,
    rollover: request.rollover ?? 0n,
    createdUs: nowUs,
  };
}

/** Throws where it cannot stand beside the customer's subscriptions and other commitments. */
export function checkCommitment(
  { catalogs }: Journal,
  account: Account,
  next: Commitment,
  others: readonly Commitment[],
): void {
  const { startUs, endUs, currency } = next;
  if (endUs <= startUs) refuseField("end", "must be after start");
  checkMoney("amount", next.amount, currency);
  const problems = [...checkScope(catalogs, account, { charges: next.charges })];
  if (problems.length > 0) throw new InvalidDocument("invalidRequest", problems);
  if (others.length >= MAX_COMMITMENTS) conflict(`A customer has at most ${MAX_COMMITMENTS} commitments`);

  const overlaps = (other: { startUs: number; endUs: number }): boolean =>
    other.startUs < endUs && startUs < other.endUs;
  const plans = tenuresOf(account.subscriptions)
    .filter(overlaps)
    .map(({ subscription }) => subscription.plan);
  for (const plan of (plans.length > 0 ? plans : [null]).map((name) => catalogs.anyPlan(name))) {
    if (plan && plan.currency !== currency && (plans.length > 0 || account.subscriptions.length > 0))
      refuseField("currency", `the plan ${plan.name} bills in ${plan.currency} during the term, not ${currency}`);
  }
  for (const { subscription } of tenuresOf(account.subscriptions, MEMBERSHIPS).filter(overlaps)) {
    conflict(`${memberOf(subscription).payer} pays for ${account.customer} during the term: give the commitment to it`);
  }
  for (const other of others.filter((each) => shareCharges(each, next))) {
    const term = `${formatInstant(other.startUs)} to ${formatInstant(other.endUs)}`;
    if (overlaps(other))
      conflict(`Its dates overlap those of the commitment ${other.id}, ${term}, for the same charges`);
    const [first, second] = other.startUs < startUs ? [other, next] : [next, other];
    if (first.rollover > 0n && first.endUs === second.startUs && !isSameMoney(first, second)) {
      conflict(`${first.id} cannot roll over into ${second.id}, which has another type or currency`);
    }
  }
}

function conflict(message: string): never {
  throw new MeterlineError("commitmentConflict", message);
}

function shareCharges({ charges: a }: Commitment, { charges: b }: Commitment): boolean {
  return a === null || b === null || a.some((charge) => b.includes(charge));
}

function isSameMoney(a: Commitment, b: Commitment): boolean {
  return a.type === b.type && a.currency === b.currency;
}

/** The one that it rolls over into: of several, the first that was entered. */
export function successorOf(commitment: Commitment, all: readonly Commitment[]): Commitment | undefined {
  const following = all.filter((each) => each.startUs === commitment.endUs && isSameMoney(each, commitment));
  return following.find((each) => shareCharges(each, commitment)) ?? following[0];
}

/** What a prepaid one is bought for. Like a cycle's, the invoice of a term that is over waits for a request. */
export function purchaseOf(journal: Journal, account: Account, commitment: Commitment): Item {
  const { customer, id, amount, currency, startUs: fromUs, endUs: toUs, createdUs } = commitment;
  const item = { kind: "commitment", id } as const;
  const seed = ownInvoice(journal, account, item, { kind: "advance", currency, fromUs, toUs });
  const period = { ...seed, closesByItself: toUs > createdUs };
  return {
    ...item,
    customer,
    amount,
    description: `Prepaid commitment ${id}`,
    timeUs: fromUs,
    createdUs,
    period,
    request: "",
  };
}
