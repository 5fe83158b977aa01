import { z } from "zod";
import { type Account, type Grant, Journal, openPeriod, periodAt } from "../accounts/index.js";
import { currencySchema, positiveSchema } from "../documents/index.js";
import { type Decimal, sumOf } from "../values/index.js";
import { balanceOf, hasStarted } from "../wallet/index.js";

export const topUpRequestSchema = z.strictObject({
  below: positiveSchema.describe("A top-up is due when the balance falls below this"),
  amount: positiveSchema.describe("What the webhook asks for"),
  currency: currencySchema.nullish().describe("By default that of the customer's plan, else the catalog's"),
});

export type TopUpRequest = z.output<typeof topUpRequestSchema>;

export interface TopUpRule {
  readonly customer: string;
  readonly currency: string;
  readonly below: Decimal;
  readonly amount: Decimal;
  /** When it got these terms. */
  readonly createdUs: number;
  /** What it fired for, until new credit lifts the balance. */
  readonly fall: { readonly key: string; readonly balance: Decimal } | null;
  /** When the balance may next change with no one acting. */
  readonly checkUs: number | null;
}

/**
 * Takes a rule past what a transaction has done to the account. A fall is named by the rule and by the credit that the
 * wallet had been given, and not by a count or a time, so it has the same name if its usage is ever rated again.
 */
export function stepTopUp(journal: Journal, account: Account, rule: TopUpRule): TopUpRule {
  const { nowUs, usedBefore } = journal;
  // The rater loads no more than its events need, which may all lie ahead.
  if (account.loadedFromUs > nowUs) return { ...rule, checkUs: nowUs };
  const { grants, cycleEndUs } = walletNow(journal, account, rule.currency);
  const started = grants.filter((grant) => hasStarted(grant, nowUs));
  const planned = started.filter(({ periodId, expiresUs }) => periodId !== null && (expiresUs as number) > nowUs);
  const key = JSON.stringify([
    rule.customer,
    rule.createdUs,
    started.filter(({ periodId }) => periodId === null).length,
    planned.map(({ id }) => id).sort(),
    String(sumOf(planned, ({ amount }) => amount)),
  ]);
  const earlier = grants.map((grant) => ({ ...grant, used: usedBefore.get(grant) ?? grant.used }));
  const [before, balance] = [balanceOf(earlier, rule.currency, nowUs), balanceOf(grants, rule.currency, nowUs)];
  const isLifted = rule.fall?.key !== key && (before >= rule.below || balance >= rule.below);
  const standing = isLifted ? null : rule.fall;

  const times = [cycleEndUs, ...grants.flatMap(({ startUs, expiresUs }) => [startUs, expiresUs])];
  const nextUs = times.reduce<number>(
    (least, us) => (us !== null && us > nowUs ? Math.min(least, us) : least),
    Infinity,
  );
  const fall = standing ?? (balance < rule.below ? { key, balance } : null);
  return { ...rule, fall, checkUs: nextUs === Infinity ? null : nextUs };
}

/** For a payer, whose members draw unseen between two looks. Its newest grant is taken to have come whole meanwhile. */
export function stepTreeTopUp(
  { catalogs, nowUs }: Journal,
  account: Account,
  rule: TopUpRule,
  drawn: readonly Grant[],
): TopUpRule {
  const grants = account.grants.map((grant) => ({
    ...grant,
    used: drawn.find(({ id }) => id === grant.id)?.used ?? grant.used,
  }));
  const journal = new Journal(catalogs, nowUs);
  const [newest] = grants.filter(({ periodId }) => periodId === null).sort((a, b) => b.createdUs - a.createdUs);
  if (newest) journal.usedBefore.set(newest, 0n);
  return stepTopUp(journal, { ...account, grants }, rule);
}

/** With the plan's credit, even if no usage has opened the running period. It changes nothing. */
function walletNow(
  journal: Journal,
  account: Account,
  currency: string,
): { grants: Grant[]; cycleEndUs: number | null } {
  const { catalogs, nowUs } = journal;
  const periods = account.periods.filter((period) => period.stored || journal.periods.has(period));
  const copy: Account = { ...account, grants: [...account.grants], periods: [...periods] };
  const scratch = new Journal(catalogs, nowUs);
  const period = periodAt(scratch, copy, nowUs);
  if (period && !periods.includes(period)) openPeriod(scratch, period);
  return { grants: copy.grants.filter((grant) => grant.currency === currency), cycleEndUs: period?.endUs ?? null };
}
