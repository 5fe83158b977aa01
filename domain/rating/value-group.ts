import { type Line, usageKey } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import type { Charge, DatedPrice } from "../catalog/charge.js";
import { quantityOf } from "../metering/aggregate.js";
import type { Meter } from "../metering/meter.js";
import { allowanceOf, applyQuota, type Quota } from "../quota/apply-quota.js";
import type { Decimal } from "../values/decimal.js";
import { type Rated, rate } from "./rate.js";

export interface ValuedLine {
  readonly line: Line;
  readonly rated: Rated;
  /** The quantity on the group's lines of earlier dates. */
  readonly earlier: Decimal;
}

const NONE: Quota = { covered: 0n, billable: 0n };

/**
 * Values the lines of one group of a charge: one line, or one for each dated price. They share one allowance,
 * which covers the earliest usage first, so an event on one line can change the lines after it.
 */
export function valueGroup(
  period: Period,
  charge: Charge,
  groupKey: string,
  prices: readonly DatedPrice[],
): ValuedLine[] {
  const allowance = allowanceOf(period, charge);
  const valued: ValuedLine[] = [];
  let earlier = 0n;
  let taken = NONE;
  for (const { fromUs, price } of prices) {
    const line = period.lines.get(usageKey(charge.name, groupKey, fromUs));
    if (line === undefined || line.tally.count === 0) continue;
    const quantity = quantityOf(line, charge.meter as Meter);
    const soFar = applyQuota(charge, allowance, earlier + quantity);
    const own =
      taken === NONE ? soFar : { covered: soFar.covered - taken.covered, billable: soFar.billable - taken.billable };
    valued.push({ line, rated: rate(period, charge, price, quantity, own, line.tally.priced), earlier });
    earlier += quantity;
    taken = soFar;
  }
  return valued;
}
