import { BudgetUsage } from "../budgets/index.js";
import type { CatalogHistory, Pin } from "../catalog/index.js";
import type { Cycle } from "../cycles/index.js";
import type { Decimal } from "../values/index.js";
import type { FactDraft } from "./fact-draft.js";
import type { Grant } from "./grant.js";
import { LeaseUsage } from "./lease-usage.js";
import type { Line } from "./line.js";
import type { Period } from "./period.js";

/** Given when a replay rebuilds periods in state of its own. */
export interface Rebuild {
  readonly revision: number;
  /** For the period of a cycle: the id that it has in the live books, if it is in them, and its pin. */
  place(cycle: Cycle): { readonly id: string | undefined; readonly pin: Pin | null };
}

/** What the rules are given for one transaction, and everything that they change in it. The caller stores it. */
export class Journal {
  readonly facts: FactDraft[] = [];
  readonly periods = new Set<Period>();
  readonly lines = new Set<Line>();
  readonly grants = new Set<Grant>();
  /** What each grant that has paid or been refunded had used when the transaction began. */
  readonly usedBefore = new Map<Grant, Decimal>();
  /** Closed periods that changed. They are billed again before the transaction ends. */
  readonly changedAfterClose = new Set<Period>();
  /** New periods that have been given their gauges' levels, and stored ones that must be given them again. */
  readonly measured = new Set<Period>();
  readonly refitted = new Set<Period>();
  /** Empty in a replay: an event moves its lease once, when it is first rated. */
  readonly leaseUsage = new LeaseUsage();
  readonly budgetUsage = new BudgetUsage();

  constructor(
    readonly catalogs: CatalogHistory,
    readonly nowUs: number,
    readonly rebuild?: Rebuild,
  ) {}
}
