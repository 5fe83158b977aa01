import { type Payment, Terms, type Valuation } from "../billing/index.js";
import type { CatalogHistory, Pin } from "../catalog/index.js";
import { cycleAt, type Subscription } from "../cycles/index.js";
import { type Decimal, derivedId, type Interval, invariant } from "../values/index.js";
import type { Account } from "./account.js";
import type { Line } from "./line.js";

export const INVOICE_KINDS = ["cycle", "advance", "threshold", "oneOff", "creditNote"] as const;
export type InvoiceKind = (typeof INVOICE_KINDS)[number];

/** The books of one cycle: what has been counted and emitted for it. Its id is also its invoice's. */
export interface Period extends Heading {
  readonly id: string;
  readonly account: Account;
  /** Any but a cycle's is `retired`, and has only entries. */
  readonly kind: InvoiceKind;
  /** Of an advance or a threshold invoice: the cycle that deducts it. It keeps that one's bounds, so both load together. */
  readonly cycleId: string | null;
  /** It can close once it has begun. */
  dueAtStart: boolean;
  /** Its close will add entries, so it is invoiced even if it is retired or free. */
  owes: boolean;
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
  /** Its events have lost their properties and its lines their groups, so it is never billed again. */
  readonly erased: boolean;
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
  /** From `Cycle`. A closed period keeps its payer. */
  payer: string | null;
  /** The subscription's `invoiceThreshold`. */
  threshold: Decimal | null;
}

/** What was invoiced, less what today's rules give for it. It stays on the bill, so a change of rules corrects nothing. */
export interface Variance {
  /** By line key. */
  readonly lines: ReadonlyMap<string, Valuation>;
  readonly payments: readonly Payment[];
}

export const UNTOUCHED = {
  kind: "cycle",
  cycleId: null,
  dueAtStart: false,
  owes: false,
  retired: false,
  held: null,
  closedUs: null,
  erased: false,
  billedIn: null,
  carriedFacts: 0,
  variance: null,
  stored: false,
} as const;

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
  const { endUs, timezone, payer } = terms.cycle;
  const { subscription, plan, catalogVersion, invoiceThreshold = null } = terms.at(endUs - 1);
  return {
    endUs,
    timezone,
    subscriptionId: subscription?.id ?? null,
    planId: plan.name,
    catalogVersion,
    free: terms.isFree,
    payer,
    threshold: payer === null ? invoiceThreshold : null,
  };
}

/** Whether it is billed on the invoice of a tree's payer, and has none of its own. */
export function isSection({ kind, payer, invoiced }: Pick<Period, "kind" | "payer" | "invoiced">): boolean {
  return payer !== null && kind === "cycle" && invoiced;
}

export function hasSomethingToInvoice(period: Pick<Period, "retired" | "carriedFacts" | "owes">): boolean {
  return !period.retired || period.carriedFacts > 0 || period.owes;
}

/** The time from which it can close, and up to which it settles commitments. */
export function reachOf({ dueAtStart, startUs, endUs }: Pick<Period, "dueAtStart" | "startUs" | "endUs">): number {
  return dueAtStart ? startUs : endUs;
}

/** Where its events are to be read. An open one may have begun before an erasure, when it had no usage. */
export function eventSpanOf({ account, startUs, endUs }: Period): Interval & Pick<Account, "customer"> {
  const fromUs = Math.min(Math.max(startUs, account.erasedBeforeUs), endUs);
  return { customer: account.customer, fromUs, toUs: endUs };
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
