import { instant, type ServicePeriod } from "./calendar.js";
import { type Exact, exact, greatest, least, sum, to18, toMinor, ZERO } from "./exact.js";
import type { CatalogDocument, ChargeDocument, MeterDocument, PlanDocument, PriceDocument } from "./inputs.js";
import { isAdditive, label, matches, measure, type Properties, type Reading } from "./measure.js";
import { priceOf } from "./price-of.js";

export interface BilledLine {
  /** `cap` is the difference that a charge's maximum makes. */
  kind: "usage" | "fee" | "minimum" | "cap" | "discount";
  charge?: string;
  group?: Record<string, string | null>;
  quantity?: Exact;
  covered?: Exact;
  billable?: Exact;
  cost: Exact;
  /** For a discount: the charges that it is on. */
  shares?: Map<string, Exact>;
}

export function planOf(catalog: CatalogDocument, period: ServicePeriod): PlanDocument {
  const plan = catalog.plans[period.plan] ?? {};
  const overrides = period.subscription?.overrides ?? {};
  const charges = { ...plan.charges };
  for (const [name, fields] of Object.entries(overrides.charges ?? {})) charges[name] = { ...charges[name], ...fields };
  return { ...plan, ...overrides, currency: plan.currency ?? catalog.currency ?? "USD", charges };
}

/** The price in force for a group at a time. A charge with no prices at all only counts. */
export function priceAt(
  charge: ChargeDocument,
  group: Properties,
  time: bigint,
): { price?: PriceDocument } | undefined {
  const entries = charge.prices ?? [];
  const since = (entry: { from?: string }) => (entry.from ? instant(entry.from) : 0n);
  const first = entries.find(({ where }) => matches(where, group));
  const passed = entries
    .filter((entry) => first && JSON.stringify(entry.where ?? {}) === JSON.stringify(first.where ?? {}))
    .filter((entry) => since(entry) <= time);
  if (passed.length > 0) return passed.reduce((latest, next) => (since(next) > since(latest) ? next : latest));
  return charge.price || entries.length === 0 ? charge : undefined;
}

export const groupOf = (charge: ChargeDocument, properties: Properties): Record<string, string | null> =>
  Object.fromEntries((charge.groupBy ?? []).map((name) => [name, label(properties[name])]));

function split<Key>(readings: Reading[], keyOf: (reading: Reading) => Key): Map<Key, Reading[]> {
  const parts = new Map<Key, Reading[]>();
  for (const reading of readings) {
    const key = keyOf(reading);
    if (!parts.get(key)?.push(reading)) parts.set(key, [reading]);
  }
  return parts;
}

function prorater(period: ServicePeriod): (whole: Exact) => Exact {
  return (whole) => to18(whole.times(`${period.end - period.start}`).div(`${period.wholeLength}`));
}

/** A negative quantity cancels the latest usage before it, and what is left of it the usage that follows. */
function afterRefunds(quantities: Exact[]): Exact[] {
  const standing: Exact[] = [];
  let refund = ZERO;
  for (const quantity of quantities) {
    standing.push(greatest(quantity, ZERO));
    refund = refund.minus(least(quantity, ZERO));
    for (let index = standing.length - 1; index >= 0; index--) {
      const cancelled = least(refund, standing[index]);
      standing[index] = standing[index].minus(cancelled);
      refund = refund.minus(cancelled);
    }
  }
  return standing;
}

function usageLines(
  charge: ChargeDocument,
  meter: MeterDocument | undefined,
  readings: Reading[],
  period: ServicePeriod,
): BilledLine[] {
  const prorate = prorater(period);
  const free = charge.unlimited === true;
  const blocks = charge.overage === "block";
  if (!meter || readings.length === 0) {
    const price = free || charge.groupBy?.length ? undefined : priceAt(charge, {}, period.start)?.price;
    const cost = price ? priceOf(price, ZERO, [], prorate) : ZERO;
    return cost.isZero() ? [] : [{ kind: "usage", group: {}, quantity: ZERO, covered: ZERO, billable: ZERO, cost }];
  }
  const lines: BilledLine[] = [];
  for (const [key, inGroup] of split(readings, ({ properties }) => JSON.stringify(groupOf(charge, properties)))) {
    const group = JSON.parse(key);
    let allowance = exact(charge.allowance ?? 0);
    if (isAdditive(meter)) allowance = prorate(allowance);
    const byTime = inGroup.toSorted((a, b) => Number(a.time - b.time));
    const parts = [...split(byTime, ({ time }) => priceAt(charge, group, time))];
    const quantities = parts.map(([, atPrice]) => measure(meter, atPrice, period));
    const standing = afterRefunds(quantities);
    for (const [index, [entry, atPrice]] of parts.entries()) {
      const quantity = quantities[index];
      const covered = charge.unlimited ? standing[index] : least(standing[index], allowance);
      const billable = standing[index].minus(covered);
      allowance = allowance.minus(covered);
      const values = blocks ? [] : atPrice.map(({ value }) => value.times(meter.multiplier ?? 1));
      const cost = entry?.price && !free ? priceOf(entry.price, blocks ? ZERO : billable, values, prorate) : ZERO;
      lines.push({ kind: "usage", group, quantity, covered, billable, cost });
    }
  }
  return lines;
}

/** Every line of a closed period but the credit. `readings` are by charge. */
export function billPeriod(
  catalog: CatalogDocument,
  period: ServicePeriod,
  readings: Map<string, Reading[]>,
): BilledLine[] {
  const plan = planOf(catalog, period);
  const prorate = prorater(period);
  const lines: BilledLine[] = [];
  const owed = new Map<string, Exact>();
  if (plan.fee !== undefined) lines.push({ kind: "fee", cost: prorate(exact(plan.fee)) });
  for (const [name, charge] of Object.entries(plan.charges ?? {})) {
    if (charge.enabled === false) continue;
    const usage = usageLines(charge, catalog.meters?.[charge.meter ?? name], readings.get(name) ?? [], period);
    lines.push(...usage.map((line) => ({ ...line, charge: name })));
    const cost = sum(usage.map((line) => line.cost));
    let bounded = cost;
    if (charge.minimum !== undefined) bounded = greatest(bounded, prorate(exact(charge.minimum)));
    if (charge.maximum !== undefined) bounded = least(bounded, prorate(exact(charge.maximum)));
    if (!bounded.eq(cost))
      lines.push({ kind: bounded.gt(cost) ? "minimum" : "cap", charge: name, cost: bounded.minus(cost) });
    owed.set(name, bounded);
  }
  for (const { percent, charges, until } of period.subscription?.discounts ?? []) {
    if (until !== undefined && period.start >= instant(until)) continue;
    const shares = new Map<string, Exact>();
    let base = ZERO;
    for (const [name, cost] of owed) {
      if (charges && !charges.includes(name)) continue;
      base = base.plus(cost);
      shares.set(name, to18(base.times(percent).div(-100)).minus(sum([...shares.values()])));
      owed.set(name, cost.plus(shares.get(name) as Exact));
    }
    lines.push({ kind: "discount", cost: sum([...shares.values()]), shares });
  }
  if (plan.minimum !== undefined) {
    const rounded = sum(lines.map(({ cost }) => toMinor(cost, plan.currency as string)));
    const topUp = prorate(exact(plan.minimum)).minus(rounded);
    if (topUp.gt(0)) lines.push({ kind: "minimum", cost: topUp });
  }
  return lines;
}
