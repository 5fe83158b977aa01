import { type Line, type LineName, NO_GROUP, termLine, usageKey } from "../accounts/line.js";
import { type Period, prorate } from "../accounts/period.js";
import type { Terms } from "../accounts/terms.js";
import type { Charge } from "../catalog/charge.js";
import { rate } from "../rating/rate.js";
import { roundMoney } from "../values/currency.js";
import { type Decimal, divideHalfEven, max, min, ONE, sumOf } from "../values/decimal.js";

/** An amount that the terms put on a line which no event feeds. */
export interface Due {
  readonly name: LineName;
  readonly cost: Decimal;
}

/** One charge, all its groups together. */
export interface ChargeTotal {
  readonly charge: string;
  readonly usage: Decimal;
  readonly roundedUsage: Decimal;
  /** The top-up to its minimum, or when negative the cut to its maximum. */
  readonly bound: Decimal;
  /** Its share of each discount; not positive. */
  readonly discounts: Decimal[];
}

export interface Reckoning {
  readonly dues: readonly Due[];
  readonly charges: readonly ChargeTotal[];
}

export function netOf({ usage, bound, discounts }: ChargeTotal): Decimal {
  return usage + bound + sumOf(discounts, (share) => share);
}

/** What a period owes beyond its events. The order is: the charge's bounds, discounts, the plan's minimum. */
export function reckon(period: Period, { plan, discounts }: Terms): Reckoning {
  const round = (amount: Decimal): Decimal => roundMoney(amount, period.currency);
  const fed = [...period.lines.values()].filter((line) => line.tally.count > 0);
  const fedByCharge = linesByCharge(fed);
  const dues: Due[] = [{ name: termLine("fee"), cost: prorate(period, plan.spec.fee ?? 0n) }];

  const charges: ChargeTotal[] = [];
  for (const charge of plan.charges.values()) {
    if (!charge.enabled) continue;
    let costs = fedByCharge.get(charge.name)?.map((line) => line.emitted.cost);
    if (costs === undefined) {
      const idle = dueAtZero(period, charge);
      dues.push(...idle);
      costs = idle.map(({ cost }) => cost);
    }
    const usage = sumOf(costs, (cost) => cost);
    const bound = bounded(period, charge, usage) - usage;
    dues.push({ name: termLine(bound > 0n ? "minimum" : "discount", charge.name), cost: bound });
    charges.push({ charge: charge.name, usage, roundedUsage: sumOf(costs, round), bound, discounts: [] });
  }

  for (const [rank, { percent, charges: names }] of discounts.entries()) {
    const off = (amount: Decimal): Decimal => -divideHalfEven(amount * percent, 100n * ONE);
    // Shares are differences of the running discount, so they add up to the line, and the next one compounds exactly.
    let base = 0n;
    for (const total of charges) {
      const before = off(base);
      if (names === undefined || names.includes(total.charge)) base += netOf(total);
      total.discounts.push(off(base) - before);
    }
    dues.push({ name: termLine("discount", null, rank), cost: off(base) });
  }

  if (plan.spec.minimum !== undefined) {
    const rounded = sumOf(fed, (line) => round(line.emitted.cost)) + sumOf(dues, (due) => round(due.cost));
    dues.push({ name: termLine("minimum"), cost: max(prorate(period, plan.spec.minimum) - rounded, 0n) });
  }
  return { dues: dues.filter(({ cost }) => cost !== 0n), charges };
}

export function linesByCharge(lines: Iterable<Line>): Map<string | null, Line[]> {
  const byCharge = new Map<string | null, Line[]>();
  for (const line of lines) {
    const others = byCharge.get(line.charge);
    if (others) others.push(line);
    else byCharge.set(line.charge, [line]);
  }
  return byCharge;
}

/** A flat price, or a first tier's flat amount. A grouped charge with no events has no group to owe it. */
function dueAtZero(period: Period, charge: Charge): Due[] {
  const [dated] = charge.groupBy.length === 0 ? charge.pricesFor(NO_GROUP, "") : [];
  if (dated === undefined) return [];
  const { cost } = rate(period, charge, dated.price, 0n, { covered: 0n, billable: 0n }, 0n);
  const key = usageKey(charge.name, "", null);
  const meter = charge.meter?.name ?? null;
  return [{ name: { key, kind: "usage", charge: charge.name, meter, group: NO_GROUP, priceFromUs: null }, cost }];
}

function bounded(period: Period, { spec: { minimum, maximum } }: Charge, usage: Decimal): Decimal {
  const raised = minimum === undefined ? usage : max(usage, prorate(period, minimum));
  return maximum === undefined ? raised : min(raised, prorate(period, maximum));
}
