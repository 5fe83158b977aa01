import type { Decimal } from "../../domain/values/index.js";

/** What facts have drawn on grants. The view `wallet_amounts` has the sums by grant and line. */
export interface WalletHistory {
  /** Those of some of a customer's grants past an id: rising, or with `isBack` falling. */
  list(of: OfGrants, pastId: number, isBack: boolean, limit: number): Promise<WalletRow[]>;
  /** In order of id. */
  ofFacts(facts: readonly PayingFact[]): Promise<WalletRow[]>;
  /** What was drawn from each of these times to the next, or to the end. */
  byDay(of: OfGrants, startsUs: readonly number[]): Promise<Decimal[]>;
  /** In a snapshot. The grants whose transactions do not add up to what `wallet_amounts` says. */
  unlikeSums(customers: readonly string[]): Promise<UnlikeSum[]>;
}

export interface UnlikeSum {
  readonly customer: string;
  readonly grantId: string;
  readonly stored: Decimal;
  readonly summed: Decimal;
}

export interface OfGrants {
  readonly customer: string;
  readonly grantIds: readonly string[];
}

export interface PayingFact {
  readonly customer: string;
  readonly lineId: string;
  readonly lane: number;
  readonly sequence: number;
}

export interface WalletRow extends PayingFact {
  readonly id: number;
  readonly epoch: number;
  readonly grantId: string;
  readonly amount: string;
  readonly timeUs: number;
}
