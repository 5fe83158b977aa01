import type { Account, Journal } from "../accounts/index.js";
import type { BudgetCount } from "../budgets/index.js";
import type { Lease } from "./lease.js";
import type { SharedMoney } from "./shared-money.js";

/** One customer at one moment. The account is a copy to be thrown away, loaded from its earliest lease's period. */
export interface Books {
  readonly journal: Journal;
  readonly account: Account;
  /** Those that are open or still hold something. */
  readonly leases: readonly Lease[];
  /** Of the budgets that will be asked about. */
  readonly counts?: readonly Omit<BudgetCount, "keptUntilUs">[];
  /** Under a prepaid plan, for a customer with commitments or in an account tree. */
  readonly shared?: SharedMoney;
}
