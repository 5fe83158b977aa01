import type { Valuation } from "../accounts/line.js";
import { type Period, prorate } from "../accounts/period.js";
import type { Charge } from "../catalog/charge.js";
import type { Quota } from "../quota/apply-quota.js";
import type { Decimal } from "../values/decimal.js";
import type { Price } from "./price.js";

export interface Rated extends Valuation {
  readonly unitCost: Decimal;
}

/** Step 6. What a line's quantity costs. `priced` is its tally's. */
export function rate(
  period: Period,
  charge: Charge,
  price: Price | undefined,
  quantity: Decimal,
  { covered, billable }: Quota,
  priced: bigint,
): Rated {
  if (price === undefined || charge.spec.unlimited) {
    return { quantity, covered, billable, counted: 0n, cost: 0n, credit: 0n, unitCost: 0n };
  }
  // Under `block`, what arrives beyond the allowance costs nothing. What is due at zero usage is still due.
  const bills = charge.overage === "bill";
  const units = bills ? billable : 0n;
  const amount = price.amount(units, bills ? priced : 0n);
  const cost = price.model === "flat" ? prorate(period, amount) : amount;
  const unitCost = bills ? price.unitCost(units) : 0n;
  return { quantity, covered, billable, counted: price.counted?.(units) ?? units, cost, credit: 0n, unitCost };
}
