import type { BudgetRule } from "../budgets/index.js";
import type { Group } from "../facts/index.js";
import type { Interval, JsonObject } from "../values/index.js";

export type OutagePolicy = "admit" | "refuse";

/** What one customer may use in one period. It is plain JSON: decimals are strings, and instants microseconds. */
export interface Policy {
  /** Null where no plan covers the time, which denies every meter. The id changes whenever the terms do. */
  readonly period: { readonly id: string; readonly startUs: number; readonly endUs: number } | null;
  /** The time for which these terms hold, as far as is known. By default, the whole period. */
  readonly holds?: Interval;
  /** Usage is also limited by money: the wallet of a prepaid plan, or a spend limit. */
  readonly budgeted: boolean;
  readonly budgets?: readonly BudgetRule[];
  /** Names the prices, where they depend on the group. A policy lists none: they are quoted a group at a time. */
  readonly pricing?: string;
  /** An invoice is overdue, and the catalog says that this denies every meter. */
  readonly overdue?: boolean;
  /** The customer's own choice, or else its plan's. It overrides the enforcer's. */
  readonly onOutage?: OutagePolicy;
  /** The most money that one process admits in an outage. */
  readonly failOpenAmount?: string;
  /** Every meter of the catalog, since an event feeds all those of its type. */
  readonly meters: Readonly<Record<string, MeterPolicy>>;
}

export interface QuoteRequest {
  readonly customer: string;
  readonly timeUs: number;
  readonly group: Group;
}

/** One group's prices. They hold for every policy with the same `pricing`. */
export interface Quote {
  readonly pricing?: string;
  /** Meter → the highest rate of a billed unit, after discounts. Null where the group has no price. */
  readonly unitCosts: Readonly<Record<string, string | null>>;
}

export interface MeterPolicy {
  /** As the catalog spells it. */
  readonly definition: JsonObject;
  /** All the plan's charges on the meter, taken together. Missing where it has none. */
  readonly charge?: ChargePolicy;
}

export interface Support {
  /** Why these terms cannot be enforced, if they cannot. */
  readonly unsupported?: string;
  /** For work that names its whole group they can be, whatever `unsupported` says. */
  readonly supportedByGroup?: boolean;
}

export interface ChargePolicy extends Support {
  readonly enabled: boolean;
  readonly unlimited: boolean;
  readonly allowance: string;
  /** `bill` or `block`. Anything else denies. */
  readonly overage: string;
  /** The highest rate of a billed unit. Missing where nothing is billed. */
  readonly unitCost?: string;
  /** No group has a price at this time. */
  readonly unpriced?: boolean;
  /** The properties that its charges group by. */
  readonly groupBy?: readonly string[];
  /** For work that a budget of money counts, where the policy itself is not `budgeted`. */
  readonly underBudget?: Support;
}
