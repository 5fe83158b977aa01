import { type Payment, Terms, type Valuation } from "../billing/index.js";
import type { CatalogHistory, Pin } from "../catalog/index.js";
import { cycleAt, type Subscription } from "../cycles/index.js";
import { derivedId, invariant } from "../values/index.js";
import type { Account } from "./account.js";
import type { Line } from "./line.js";

export const INVOICE_KINDS = ["cycle", "advance", "threshold", "oneOff", "creditNote"] as const;
export type InvoiceKind = (typeof INVOICE_KINDS)[number];

/** The books of one cycle: what has been counted and emitted for it. Its id is also its invoice's. */
export interface Period extends Heading {
  readonly id: string;
  readonly account: Account;
  readonly currency: string;
  readonly startUs: number;
  pin: Pin | null;
  /** Of the replay that last rebuilt it. Its unique values and windows are stored under this number. */
  revision: number;
  /** No subscription or default plan puts a cycle here. It takes no usage and owes nothing, but can carry adjustments. */
  retired: boolean;
  /** False for history, which had ended before its customer or subscription was known. Its invoice waits for a request. */
  closesByItself: boolean;
  /** False where it closes without an invoice: it is free, and carries no correction to a period that is not. */
  invoiced: boolean;
  /** Why it waits for an operator. */
  held: string | null;
  closedUs: number | null;
  /** Once it is closed: the later period that its changes were last billed in. */
  billedIn: string | null;
  /** The facts of earlier periods that are billed in this one. Its lines count its own. */
  carriedFacts: number;
  /** For one that was closed under earlier rules. */
  variance: Variance | null;
  readonly lines: Map<string, Line>;
  /** False until something is billed in it. */
  stored: boolean;
  /** Cached by `termsOf`. */
  terms: Terms | undefined;
}

/** A copy of what the terms say at the cycle's end, for queries, and for when a period has no terms. It prices nothing. */
export interface Heading {
  endUs: number;
  timezone: string;
  subscriptionId: string | null;
  /** Null for a period that exists only to carry adjustments. */
  planId: string | null;
  catalogVersion: number;
  /** All its time is on plans that are never invoiced. Once it is closed, only if that has been so ever since. */
  free: boolean;
}

/** What was invoiced, less what today's rules give for it. It stays on the bill, so a change of rules corrects nothing. */
export interface Variance {
  /** By line key. */
  readonly lines: ReadonlyMap<string, Valuation>;
  readonly payments: readonly Payment[];
}

/** Stored ids depend on this formula, so it never changes. */
export function periodId(account: Pick<Account, "id">, series: string, startUs: number): string {
  return derivedId("period", account.id, series, startUs);
}

/** The period must not be retired. */
export function termsOf(catalogs: CatalogHistory, period: Period): Terms {
  if (period.terms?.catalogs === catalogs) return period.terms;
  period.terms = termsUnder(catalogs, period.account.subscriptions, period);
  invariant(period.terms, "a period that is not retired has terms");
  return period.terms;
}

/** Undefined where these subscriptions have no cycle with the period's start and currency. */
export function termsUnder(
  catalogs: CatalogHistory,
  subscriptions: readonly Subscription[],
  { startUs, currency, pin }: Pick<Period, "startUs" | "currency" | "pin">,
): Terms | undefined {
  const cycle = cycleAt(subscriptions, catalogs.trying(pin?.version ?? null), startUs);
  return cycle?.startUs === startUs && cycle.currency === currency ? Terms.of(catalogs, cycle, pin) : undefined;
}

export function headingOf(terms: Terms): Heading {
  const { endUs, timezone } = terms.cycle;
  const { subscription, plan, catalogVersion } = terms.at(endUs - 1);
  return {
    endUs,
    timezone,
    subscriptionId: subscription?.id ?? null,
    planId: plan.name,
    catalogVersion,
    free: terms.isFree,
  };
}

/** The time of its latest rated event; 0 where it has none. */
export function latestEventUs({ lines }: Period): number {
  let latestUs = 0;
  for (const { tally } of lines.values()) latestUs = Math.max(latestUs, tally.latestEventUs);
  return latestUs;
}

/** Its rated events, each counted once for each charge that it feeds. */
export function readingsIn({ lines }: Period): number {
  let count = 0;
  for (const { tally } of lines.values()) count += tally.count;
  return count;
}
