import { apportion, DAY_US, type Decimal, grouped, type Interval, max, roundMoney, sumOf } from "../values/index.js";
import type { UsageDay } from "./books.js";
import { dayAt } from "./month.js";

export interface Share {
  readonly dayUs: number;
  readonly amount: Decimal;
}

/** Shares amounts out among days, in whole minor units that add up to them. */
export class Spreader {
  /** Time that lies wholly outside `window` is not told apart by day. */
  constructor(
    private readonly currency: string,
    private readonly window: Interval,
  ) {}

  overTime(amount: Decimal, { fromUs, toUs }: Interval): Share[] {
    if (toUs <= Math.max(fromUs, this.window.fromUs) || fromUs >= this.window.toUs)
      return [{ dayUs: dayAt(fromUs), amount }];
    const lengths: Share[] = [];
    for (let dayUs = dayAt(fromUs); dayUs < toUs; dayUs += DAY_US) {
      lengths.push({ dayUs, amount: BigInt(Math.min(dayUs + DAY_US, toUs) - Math.max(dayUs, fromUs)) });
    }
    return this.inProportion(amount, lengths);
  }

  /** Each day has what its events cost, and its share of what they do not explain, such as a tier's flat amount. */
  overUse(amount: Decimal, exactAmount: Decimal, used: readonly UsageDay[], span: Interval): Share[] {
    if (amount === 0n && used.length === 0) return [];
    const days = byDay(used.map(({ dayUs, cost }) => ({ dayUs, amount: cost })));
    if (!days.some((day) => day.amount > 0n)) return this.overTime(amount, span);
    const rests = apportion(
      exactAmount - sumOf(days, (day) => day.amount),
      days.map((day) => max(day.amount, 0n)),
    );
    return this.rounded(
      amount,
      days.map((day, index) => ({ dayUs: day.dayUs, amount: day.amount + (rests[index] as Decimal) })),
    );
  }

  /** A change of level is earned from its day on. What the changes do not explain was held all along. */
  overLevels(amount: Decimal, changes: readonly UsageDay[], span: Interval): Share[] {
    const rises = byDay(changes.map(({ dayUs, cost }) => ({ dayUs, amount: roundMoney(cost, this.currency) })));
    const carried = { dayUs: span.fromUs, amount: amount - sumOf(rises, (rise) => rise.amount) };
    return [carried, ...rises].flatMap(({ dayUs, amount: own }) =>
      own === 0n ? [] : this.overTime(own, { ...span, fromUs: Math.max(dayUs, span.fromUs) }),
    );
  }

  /** In proportion to what the span's days earned. */
  alongside(amount: Decimal, earned: readonly Share[], span: Interval): Share[] {
    const days = earned.filter((day) => day.amount > 0n && dayAt(span.fromUs) <= day.dayUs && day.dayUs < span.toUs);
    return days.length > 0 ? this.inProportion(amount, days) : this.overTime(amount, span);
  }

  /** For money that has paid this much of these days. */
  overCovered(amount: Decimal, covered: readonly Share[], span: Interval): Share[] {
    if (amount === 0n) return [];
    return covered.length > 0 ? this.inProportion(amount, covered) : this.overTime(amount, span);
  }

  private inProportion(amount: Decimal, weights: readonly Share[]): Share[] {
    const amounts = apportion(
      amount,
      weights.map((weight) => weight.amount),
    );
    return this.rounded(
      amount,
      weights.map(({ dayUs }, index) => ({ dayUs, amount: amounts[index] as Decimal })),
    );
  }

  /** The running sum is what is rounded, so a later day changes no earlier one. The last takes what is left. */
  private rounded(total: Decimal, exact: readonly Share[]): Share[] {
    let [reached, given] = [0n, 0n];
    return exact.map(({ dayUs, amount }, index) => {
      const before = given;
      reached += amount;
      given = index === exact.length - 1 ? total : roundMoney(reached, this.currency);
      return { dayUs, amount: given - before };
    });
  }
}

/** One for each day that has an amount, in order. */
export function byDay(shares: readonly Share[]): Share[] {
  return [...grouped(shares, ({ dayUs }) => dayUs)]
    .map(([dayUs, own]) => ({ dayUs, amount: sumOf(own, ({ amount }) => amount) }))
    .filter(({ amount }) => amount !== 0n)
    .sort((a, b) => a.dayUs - b.dayUs);
}
