import type { Account } from "../accounts/account.js";
import type { Journal } from "../accounts/journal.js";
import type { Period } from "../accounts/period.js";
import type { Decimal } from "../values/decimal.js";

export interface Grant {
  readonly customer: string;
  readonly id: string;
  readonly currency: string;
  amount: Decimal;
  /** What the customer paid for it. It is recorded, and plays no part in rating. */
  readonly paid: Decimal | null;
  /** Null pays for usage of any earlier time too. */
  readonly startUs: number | null;
  expiresUs: number | null;
  readonly priority: number;
  /** Null pays for every charge. */
  charges: readonly string[] | null;
  /** For a plan's credit: the one period that it pays for. */
  readonly periodId: string | null;
  readonly createdUs: number;
  /** The sum of its wallet transactions. */
  used: Decimal;
}

/** Lowest priority number first, then earliest expiry, then oldest. */
export function payingOrder(a: Grant, b: Grant): number {
  const never = Number.MAX_SAFE_INTEGER;
  const byId = a.id < b.id ? -1 : 1;
  return (
    a.priority - b.priority || (a.expiresUs ?? never) - (b.expiresUs ?? never) || a.createdUs - b.createdUs || byId
  );
}

export function addGrant(journal: Journal, account: Account, grant: Grant): void {
  account.grants.push(grant);
  account.grants.sort(payingOrder);
  journal.grants.add(grant);
}

export function isValidAt({ startUs, expiresUs }: Grant, timeUs: number): boolean {
  return (startUs === null || startUs <= timeUs) && (expiresUs === null || timeUs < expiresUs);
}

export function mayPay(grant: Grant, period: Period, charge: string): boolean {
  return (
    grant.currency === period.currency &&
    (grant.periodId === null || grant.periodId === period.id) &&
    (grant.charges === null || grant.charges.includes(charge))
  );
}
