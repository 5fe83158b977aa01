import type { LineKind, Valuation } from "../billing/index.js";
import type { UsageEvent } from "../events/index.js";
import type { BillingMode, Group, QuotaOutcome } from "../facts/index.js";
import type { Decimal } from "../values/index.js";
import type { Movement } from "./draws.js";

export type FactKind = LineKind | "correction" | "periodClosed";

/** What consecutive facts of a line share. It is one object while nothing in it changes, so it is encoded once. */
export interface FactScope {
  readonly customer: string;
  readonly customerId: string;
  readonly subscriptionId: string | null;
  readonly planId: string | null;
  readonly periodId: string;
  readonly periodStartUs: number;
  readonly periodEndUs: number;
  readonly invoiceId: string;
  readonly billedStartUs: number;
  readonly lineId: string | null;
  readonly lineKind: LineKind | null;
  readonly charge: string | null;
  readonly meter: string | null;
  readonly group: Group;
  readonly priceFromUs: number | null;
  readonly catalogVersion: number;
  readonly currency: string;
  readonly billingMode: BillingMode;
  readonly revision: number;
}

/** The record that caused a fact. */
export interface FactCause {
  readonly event: UsageEvent;
  readonly key: string;
  readonly lane: number;
  readonly offset: number;
}

/** A fact before it has a place in a lane. */
export interface FactDraft {
  readonly kind: FactKind;
  readonly scope: FactScope;
  readonly cause: FactCause | undefined;
  readonly raw: Decimal;
  readonly derived: Decimal;
  /** To be multiplied by `sign`. */
  readonly change: Valuation;
  /** The line after this fact. */
  readonly cumulative: Valuation;
  readonly outcome: QuotaOutcome;
  readonly unitCost: Decimal;
  /** The part of the change in cost that the wallet took; to be multiplied by `sign`. */
  readonly wallet: Decimal;
  /** As they move the wallet, whatever the sign. */
  readonly movements: readonly Movement[];
  readonly sign: 1 | -1;
  readonly replayed: boolean;
  readonly factCount: number | null;
}
