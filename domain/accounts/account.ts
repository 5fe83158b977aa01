import type { Budget, BudgetSet } from "../budgets/index.js";
import type { Subscription } from "../cycles/index.js";
import { derivedId } from "../values/index.js";
import type { Grant } from "./grant.js";
import type { Period } from "./period.js";

/** One customer's billing state. It is changed only under the account's lock. */
export interface Account {
  readonly id: string;
  readonly customer: string;
  readonly createdUs: number;
  /** Of the last replay promoted; 0 before any. */
  revision: number;
  /** Why the account's events are kept unrated, if they are. */
  setAside: string | null;
  /** Events dated before this have been erased, and are never rated again. 0 before any erasure. */
  readonly erasedBeforeUs: number;
  /** Whether it has had a commitment or been the payer of a tree. Its invoices then depend on those before them. */
  settles: boolean;
  /** In order of creation. */
  subscriptions: Subscription[];
  /** In the order in which they pay. */
  readonly grants: Grant[];
  /** Missing where it has none, and in a replay. */
  readonly budgets?: BudgetSet<Budget>;
  /** Every period that ends after `loadedFromUs`, with all its lines. */
  readonly periods: Period[];
  readonly loadedFromUs: number;
}

export function accountId(environmentKey: string, customer: string): string {
  return derivedId("account", environmentKey, customer);
}

export function newAccount(environmentKey: string, customer: string, createdUs: number): Account {
  const id = accountId(environmentKey, customer);
  return {
    id,
    customer,
    createdUs,
    revision: 0,
    setAside: null,
    erasedBeforeUs: 0,
    settles: false,
    subscriptions: [],
    grants: [],
    periods: [],
    loadedFromUs: 0,
  };
}
