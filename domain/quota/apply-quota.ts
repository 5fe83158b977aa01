import { type Period, prorate } from "../accounts/period.js";
import type { Charge } from "../catalog/charge.js";
import type { QuotaOutcome } from "../facts/fact.js";
import { type Decimal, max, min } from "../values/decimal.js";

export interface Quota {
  readonly covered: Decimal;
  readonly billable: Decimal;
}

/** Only an additive meter's allowance is prorated: half a month of a peak is still that peak. */
export function allowanceOf(period: Period, { spec, meter }: Charge): Decimal | undefined {
  return spec.allowance !== undefined && meter?.additive ? prorate(period, spec.allowance) : spec.allowance;
}

/** Step 5. Splits a quantity at the allowance. Neither part is below 0. */
export function applyQuota(charge: Charge, allowance: Decimal | undefined, quantity: Decimal): Quota {
  const used = max(quantity, 0n);
  const covered = charge.spec.unlimited ? used : min(used, allowance ?? 0n);
  return { covered, billable: used - covered };
}

/** Where an event that moved the quantity from `before` to `after` stands to the allowance. */
export function quotaOutcome(
  charge: Charge,
  allowance: Decimal | undefined,
  before: Decimal,
  after: Decimal,
): QuotaOutcome {
  if (charge.spec.unlimited) return "fullyCovered";
  if (allowance === undefined) return "none";
  if (after <= allowance) return "fullyCovered";
  return before < allowance ? "partialOverflow" : "softOverage";
}
