import { type Decimal, divideHalfEven } from "../values/decimal.js";
import { derivedId } from "../values/derived-id.js";
import type { Account } from "./account.js";
import type { Line } from "./line.js";
import type { Terms } from "./terms.js";

/** A billing period of one account. Its id is also its invoice's. */
export interface Period {
  readonly id: string;
  readonly account: Account;
  readonly subscriptionId: string | null;
  readonly currency: string;
  readonly startUs: number;
  endUs: number;
  /** The length of the whole period, of which this may be a part. */
  wholeUs: number;
  timezone: string;
  /** Null for a period that exists only to carry adjustments. */
  planId: string | null;
  catalogVersion: number;
  /** Of the replay that last rebuilt it. Its unique values and windows are stored under this number. */
  revision: number;
  /** No subscription or default plan puts a period here. It takes no usage and owes nothing, but can carry adjustments. */
  retired: boolean;
  closedUs: number | null;
  /** Once it is closed: the later period that its changes were last billed in. */
  billedIn: string | null;
  /** The facts of earlier periods that are billed in this one. Its lines count its own. */
  carriedFacts: number;
  readonly lines: Map<string, Line>;
  /** False until something is billed in it. */
  stored: boolean;
  /** Cached by `termsOf`. */
  terms: Terms | undefined;
}

export function periodId(account: Pick<Account, "id">, subscriptionId: string | null, startUs: number): string {
  return derivedId("period", account.id, subscriptionId ?? "", startUs);
}

export function prorate(period: Period, amount: Decimal): Decimal {
  const lengthUs = period.endUs - period.startUs;
  return lengthUs === period.wholeUs ? amount : divideHalfEven(amount * BigInt(lengthUs), BigInt(period.wholeUs));
}

/** A period that had ended when its subscription or account was created closes only on request. */
export function closesByItself({ account, subscriptionId, endUs }: Period): boolean {
  return endUs > (account.subscriptions.find(({ id }) => id === subscriptionId) ?? account).createdUs;
}
