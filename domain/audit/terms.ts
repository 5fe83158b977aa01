import type { MeterSpec, Where } from "../metering/index.js";
import type { Decimal } from "../values/index.js";
import type { SubscriptionRow } from "./agreement.js";
import type { ChargeTerms } from "./charge-terms.js";

export type Discount = NonNullable<SubscriptionRow["discounts"]>[number];

/** What the main plan and each add-on have to themselves. */
export interface PlanTerms {
  readonly fee: Decimal;
  readonly inAdvance: boolean;
  readonly minimum?: Decimal;
}

/** Multiplied by its quantity. */
export interface AddOnTerms extends PlanTerms {
  /** Its place among the cycle's add-ons. */
  readonly rank: number;
  readonly plan: string;
  readonly quantity: Decimal;
  readonly charges: readonly string[];
}

/** Everything that costs money. Credits, discounts and charges are the add-ons' too. Lists of charges are sorted. */
export interface Terms extends PlanTerms {
  /** It is never invoiced, and has no fee or minimum. */
  readonly isFree: boolean;
  readonly credits: readonly {
    readonly amount: Decimal;
    readonly charges?: readonly string[];
    readonly where?: Where;
  }[];
  readonly discounts: readonly Omit<Discount, "until">[];
  readonly charges: ReadonlyMap<string, ChargeTerms>;
  readonly addOns: readonly AddOnTerms[];
}

/** With all the meters that are known at its time. */
export type Metering = Terms & { readonly meters: ReadonlyMap<string, MeterSpec> };
