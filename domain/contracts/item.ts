import {
  type Account,
  type Journal,
  openPeriod,
  type Period,
  type PeriodSeed,
  periodAt,
  periodWithoutTerms,
  setOwes,
} from "../accounts/index.js";
import type { Decimal } from "../values/index.js";

/** An amount that is entered on one invoice. It has no fact until that invoice closes. */
export interface Item {
  readonly customer: string;
  /** A commitment's and a grant's is its price. */
  readonly kind: "oneOff" | "creditNote" | "threshold" | "commitment" | "grant";
  /** Unique among the customer's of its kind. */
  readonly id: string;
  /** In whole minor units, and negative for a credit note. */
  readonly amount: Decimal;
  readonly description: string;
  readonly timeUs: number;
  readonly createdUs: number;
  readonly period: PeriodSeed;
  /** What was asked for, to tell a repeat from a conflict. */
  readonly request: string;
  readonly note?: NoteDetails;
}

export interface NoteDetails {
  readonly invoiceId: string;
  /** The period whose corrections it absorbs: the invoice's own, or the cycle that deducts the invoice. */
  readonly family: string;
  /** The corrections to those that open invoices had when it was issued. It absorbs none of them. */
  readonly pending: Decimal;
  /** Against the invoice of a prepaid commitment: what it takes back of that. */
  readonly takesBack?: { readonly commitment: string; readonly amount: Decimal };
}

/** Makes sure that the item's invoice exists. The account must be loaded from its start. */
export function placeItem(journal: Journal, account: Account, { period: seed }: Item): Period {
  if (seed.kind === "cycle") periodAt(journal, account, Math.max(seed.startUs, 0));
  const period = periodWithoutTerms(account, seed);
  openPeriod(journal, period);
  setOwes(journal, period, true);
  const cycle = account.periods.find(({ id }) => id === seed.cycleId);
  if (cycle) setOwes(journal, cycle, true);
  return period;
}
