import { type Charge, type Discount, termsText, whereKey } from "../catalog/index.js";

/** What a charge counts. It runs on from one part into the next while this stays the same. */
export function measureText({ meter, groupBy }: Charge): string {
  return JSON.stringify([meter?.name, termsText(meter?.spec), groupBy.toSorted()]);
}

/** Every term of a charge but its display name, its cost and its prices, which may differ by group. */
export function conditionsText(charge: Charge): string {
  const { price, prices, table, factors, cost, meter, groupBy, enabled, overage, displayName, ...rest } = charge.spec;
  return measureText(charge) + termsText({ ...rest, overage: charge.overage });
}

export function chargeText(charge: Charge): string {
  return JSON.stringify([charge.name, conditionsText(charge), charge.pricesText]);
}

/** Which usage a discount or a plan's credit is for. */
export function reachText({ charges, where }: Pick<Discount, "charges" | "where">): string {
  return `${JSON.stringify(charges && [...new Set(charges)].sort()) ?? ""} ${whereKey(where)}`;
}

export function discountText(discount: Discount): string {
  return `${discount.percent} ${reachText(discount)}`;
}
