import { type Line, NO_GROUP } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import type { Charge } from "../catalog/charge.js";
import type { ChargeSpec } from "../catalog/plan-schema.js";
import { allowanceOf, applyQuota } from "../quota/apply-quota.js";
import { rate } from "../rating/rate.js";
import { type Decimal, divideCeiling, max, ONE, sumOf } from "../values/decimal.js";

type PriceSpec = NonNullable<ChargeSpec["price"]>;

/** The prices at which more usage can be billed. */
export function billedPrices({ spec, overage }: Charge): PriceSpec[] {
  if (spec.unlimited || overage === "block") return [];
  return [spec.price, ...(spec.prices ?? []).map(({ price }) => price)].filter((price) => price !== undefined);
}

/** The cost of some units at the charge's highest rate, rounded up. Flat amounts are left out. */
export function atHighestRate(charge: Charge, units: Decimal): Decimal {
  const costs = billedPrices(charge).flatMap((price): Decimal[] => {
    if (price.model === "flat") return [];
    if (price.model === "percentage") return [divideCeiling(units * price.rate, 100n * ONE)];
    if (price.model === "package") return [divideCeiling(units * price.amount, price.size)];
    const rates = price.model === "unit" ? [price] : price.tiers;
    return rates.map(({ unitAmount = 0n }) => divideCeiling(units * unitAmount, price.per ?? ONE));
  });
  return costs.reduce(max, 0n);
}

/** Why `worstCost` cannot bound the charge, if it cannot. */
export function whyUnbounded(charge: Charge): string | undefined {
  const prices = billedPrices(charge);
  if (prices.some((price) => price.model === "percentage" && (price.perEvent || price.eventMinimum))) {
    return `${charge.name} costs an amount for each event, which a number of units does not bound`;
  }
  if (charge.groupBy.length > 0 && !prices.every(isProportional)) {
    return `${charge.name} has tiers, packages or flat amounts for each group, which a number of units does not bound`;
  }
  return undefined;
}

export function usageLines(period: Period, charge: Charge): Line[] {
  return [...period.lines.values()].filter((line) => line.kind === "usage" && line.charge === charge.name);
}

export function ratedQuantity(period: Period, charge: Charge): Decimal {
  return sumOf(usageLines(period, charge), (line) => line.emitted.quantity);
}

/**
 * The most that the charge's cost can rise by, at any point on the way to some more units. It never falls as they
 * grow, though a volume price does. Discounts and the charge's maximum come at the close and only lower the cost.
 */
export function worstCost(period: Period, charge: Charge): (units: Decimal) => Decimal {
  const prices = billedPrices(charge);
  if (prices.length === 0) return () => 0n;
  // Any group may be the one that has used up its allowance.
  if (charge.groupBy.length > 0) return (units) => atHighestRate(charge, units);

  const allowance = allowanceOf(period, charge) ?? 0n;
  const quantity = ratedQuantity(period, charge);
  const billable = (units: Decimal): Decimal => applyQuota(charge, allowance, quantity + units).billable;
  if (prices.every(isProportional)) return (units) => atHighestRate(charge, billable(units) - billable(0n));

  const price = charge.pricesFor(NO_GROUP, "")[0]?.price;
  const costAt = (units: Decimal): Decimal =>
    rate(period, charge, price, quantity + units, applyQuota(charge, allowance, quantity + units), 0n).cost;
  const spent = sumOf(usageLines(period, charge), (line) => line.emitted.cost);
  const edges = prices
    .flatMap((spec) => ("tiers" in spec ? spec.tiers : []))
    .flatMap(({ upTo }) => (upTo === null ? [] : [upTo, upTo + 1n]))
    .map((edge) => edge + allowance - quantity);
  return (units) => {
    if (units === 0n) return 0n;
    const points = [0n, units, ...edges.filter((edge) => edge > 0n && edge < units)];
    return points.map((point) => costAt(point) - spent).reduce(max, 0n);
  };
}

function isProportional({ model }: PriceSpec): boolean {
  return model === "unit" || model === "percentage";
}
