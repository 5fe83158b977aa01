import type { Decimal } from "../values/index.js";
import { Credit, type Fund, type Payment } from "./credit.js";
import { type LineName, NOTHING, termLine, type Usage } from "./line-name.js";
import { reckon } from "./reckon.js";
import type { Terms } from "./terms.js";
import type { BilledLine } from "./value-usage.js";
import { type Paid, WRITE_OFF, withWriteOff } from "./write-off.js";

/** What one cycle comes to. */
export interface Bill {
  readonly lines: readonly BilledLine[];
  readonly payments: readonly Payment[];
  readonly funds: readonly Fund[];
  /** Whether `paidInOrder` played a part. */
  readonly dependsOnOrder: boolean;
}

export const NO_BILL: Bill = { lines: [], payments: [], funds: [], dependsOnOrder: false };

/**
 * The bill of one cycle, from what was agreed, what was used and what the wallet has for it. Drafts, close,
 * rescheduling and promotion all come here. `paidInOrder` is what grants paid as the usage went by, from
 * `payInOrder`; where order cannot alter the total it is not looked at, unless it `stands`.
 */
export function bill(
  terms: Terms,
  usage: Usage,
  funds: readonly Fund[],
  paidInOrder: readonly Payment[],
  stands = false,
): Bill {
  const reckoning = reckon(terms, usage);
  const billOf = (paid: Paid, dependsOnOrder: boolean): Bill => {
    const [credit, writeOff] = withWriteOff(terms, usage, reckoning, paid);
    const lines = [...reckoning.lines, ...takenOff(termLine("credit"), credit), ...takenOff(WRITE_OFF, writeOff)];
    return { lines, payments: paid.payments, funds, dependsOnOrder };
  };
  if (funds.length === 0) return billOf({ funds, payments: [], credit: 0n }, false);
  const credit = new Credit(terms, reckoning.charges, funds);
  const dependsOnOrder = !stands && (terms.isPartlyFree || credit.dependsOnOrder());
  if (stands || dependsOnOrder) credit.restate(paidInOrder);
  credit.payTheRest();
  return billOf({ funds, payments: credit.payments(), credit: credit.invoiced() }, dependsOnOrder);
}

function takenOff(name: LineName, credit: Decimal): BilledLine[] {
  return credit === 0n ? [] : [{ name, valuation: { ...NOTHING, credit }, unitCost: 0n, part: null }];
}
