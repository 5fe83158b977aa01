import type { Journal } from "../accounts/journal.js";
import type { Period } from "../accounts/period.js";
import { termsOf } from "../accounts/terms.js";
import { addGrant, payingOrder } from "./grant.js";

export const PLAN_CREDIT_PREFIX = "plan:";

export function planCreditId(period: Period): string {
  return PLAN_CREDIT_PREFIX + period.id;
}

/** Makes the period's own grant say what its plan does. A part period gets the whole credit. */
export function syncPlanCredit(journal: Journal, period: Period): void {
  const { account } = period;
  const credit = period.retired ? undefined : termsOf(journal.catalogs, period).plan.spec.credit;
  const fields = { amount: credit?.amount ?? 0n, charges: credit?.charges ?? null, expiresUs: period.endUs };
  const grant = account.grants.find(({ periodId }) => periodId === period.id);
  if (grant) {
    journal.grants.add(Object.assign(grant, fields));
    account.grants.sort(payingOrder);
  } else if (credit) {
    addGrant(journal, account, {
      customer: account.customer,
      id: planCreditId(period),
      currency: period.currency,
      paid: null,
      startUs: period.startUs,
      priority: 0,
      periodId: period.id,
      createdUs: period.startUs,
      used: 0n,
      ...fields,
    });
  }
}
