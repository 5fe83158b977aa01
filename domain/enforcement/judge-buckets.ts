import { type Decimal, max, multiply } from "../values/decimal.js";
import { Denial } from "./denial.js";
import type { MeterRule, MeterRules } from "./meter-rules.js";
import { usageOf, type Work } from "./usage-of.js";

/** Units that a reservation takes of one meter. */
export interface Demand {
  readonly rule: MeterRule;
  readonly units: Decimal;
}

/**
 * Everything about a reservation that needs no lease. The demands include the other meters that its events will feed,
 * so that no limit can be passed by way of a sibling.
 */
export function judgeBuckets(rules: MeterRules, work: Work): Demand[] | Denial {
  for (const { meter } of work.amounts) {
    const rule = rules.get(meter);
    if (rule === undefined) return new Denial("unknownMeter", `There is no meter ${meter}`, meter);
    if (rule.denial) return rule.denial;
  }
  const usage = usageOf(rules, work);
  if (usage instanceof Denial) return usage;
  const demands: Demand[] = [];
  for (const [rule, units] of usage.units) {
    if (rule.unbounded) return rule.denial as Denial;
    if (rule.meter.additive) demands.push({ rule, units: max(units, 0n) });
  }
  return demands;
}

export function estimatedCost({ rule, units }: Demand, included: Decimal): Decimal {
  return rule.unitCost === 0n || units === included ? 0n : multiply(units - included, rule.unitCost);
}

export function noPlan(customer: string, meter: string | undefined): Denial {
  return new Denial("noPlan", `${customer} has no subscription at this time, and there is no default plan`, meter);
}
