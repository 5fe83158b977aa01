import type { Decimal } from "../values/index.js";
import type { RevenuePart } from "./revenue-part.js";

export const ACCOUNTS = [
  "cash",
  "receivable",
  "unbilled",
  "deferred",
  "taxPayable",
  "revenue",
  "expiredCredit",
  "writtenOff",
] as const;
export type LedgerAccount = (typeof ACCOUNTS)[number];

export const CAUSES = ["correction", "grant", "earned", "expiry", "revocation", "invoice", "payment", "void"] as const;
export type Cause = (typeof CAUSES)[number];

export interface Heading {
  readonly currency: string;
  readonly invoice: string | null;
  readonly cause: Cause;
  /** What it is for, where it reaches `revenue`. */
  readonly part?: RevenuePart;
}

/** An amount in whole minor units, moved between two accounts. So no posting can put the books out of balance. */
export interface Posting extends Heading {
  readonly atUs: number;
  readonly debit: LedgerAccount;
  readonly credit: LedgerAccount;
  readonly amount: Decimal;
}
