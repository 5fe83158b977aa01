import { type Line, usageKey } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import type { Charge, DatedPrice } from "../catalog/charge.js";
import { quantityOf } from "../metering/aggregate.js";
import type { Meter } from "../metering/meter.js";
import { allowanceOf, applyQuota, type Quota } from "../quota/apply-quota.js";
import { type Decimal, min } from "../values/decimal.js";
import { type Rated, rate } from "./rate.js";

export interface ValuedLine {
  readonly line: Line;
  readonly rated: Rated;
  /** The quantity on the group's lines of earlier dates. */
  readonly earlier: Decimal;
}

interface Fed extends Pick<DatedPrice, "price">, Omit<ValuedLine, "rated"> {
  readonly quantity: Decimal;
  /** The quantity up to and including this line that no later line takes back. */
  standing: Decimal;
}

const NONE: Quota = { covered: 0n, billable: 0n };

/**
 * Values the lines of one group of a charge: one line, or one for each dated price. They share one allowance,
 * which covers the earliest usage first, so an event on one line can change the others. A line whose quantity is
 * negative takes back the latest usage before it, at that usage's price, so that no line bills below 0.
 */
export function valueGroup(
  period: Period,
  charge: Charge,
  groupKey: string,
  prices: readonly DatedPrice[],
): ValuedLine[] {
  const allowance = allowanceOf(period, charge);
  const fed: Fed[] = [];
  let total = 0n;
  for (const { fromUs, price } of prices) {
    const line = period.lines.get(usageKey(charge.name, groupKey, fromUs));
    if (line === undefined || line.tally.count === 0) continue;
    const quantity = quantityOf(line, charge.meter as Meter);
    fed.push({ line, price, quantity, earlier: total, standing: total + quantity });
    total += quantity;
    if (quantity < 0n) for (const entry of fed) entry.standing = min(entry.standing, total);
  }
  let taken = NONE;
  return fed.map(({ line, price, quantity, earlier, standing }) => {
    const soFar = applyQuota(charge, allowance, standing);
    const own =
      taken === NONE ? soFar : { covered: soFar.covered - taken.covered, billable: soFar.billable - taken.billable };
    taken = soFar;
    return { line, rated: rate(period, charge, price, quantity, own, line.tally.priced), earlier };
  });
}
