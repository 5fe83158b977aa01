import type { Discount } from "../catalog/index.js";
import type { Group } from "../facts/index.js";
import {
  apportion,
  byKey,
  compareText,
  type Decimal,
  divideHalfEven,
  grouped,
  type Interval,
  lengthOf,
  max,
  min,
  ONE,
  pooled,
  roundMoney,
  sumOf,
} from "../values/index.js";
import { reaches } from "./discounts.js";
import { NO_GROUP, termLine, type Usage } from "./line-name.js";
import { due, feeLines, minimumLines, partOf } from "./plan-lines.js";
import { type Deduction, roundDeductions } from "./round-discounts.js";
import { isFree, type Stretch } from "./stretches.js";
import type { Terms } from "./terms.js";
import { discountText } from "./terms-text.js";
import { type BilledLine, type UsageLine, valueUsage } from "./value-usage.js";

/** The lists have an entry for each span of the cycle. */
export interface UsageTotal {
  readonly usage: readonly Decimal[];
  /** After bounds and discounts. */
  readonly net: Decimal[];
  readonly roundedUsage: Decimal;
  /** The cut to the charge's maximum, which is not positive. */
  readonly cut: Decimal;
  /** Its share of each discount line; not positive. */
  readonly discounts: Decimal[];
}

/** Groups share a charge's cut in proportion to their cost. A top-up belongs to none of them. */
export interface GroupTotal extends UsageTotal {
  readonly group: Group;
  readonly groupKey: string;
}

/** One charge, all its groups together. */
export interface ChargeTotal extends UsageTotal {
  readonly charge: string;
  /** To its minimum. */
  readonly topUp: Decimal;
  /** By key. */
  readonly groups: readonly GroupTotal[];
}

/** What a cycle owes before credit. */
export interface Reckoning {
  readonly lines: readonly BilledLine[];
  /** By name. */
  readonly charges: readonly ChargeTotal[];
  /** Its lines of kind `discount`, before they take up any rounding. */
  readonly deductions: readonly Deduction[];
}

/** The order is: allowance, price, the charge's bounds, discounts, the plan's minimum. */
export function reckon(terms: Terms, usage: Usage): Reckoning {
  return reckonFrom(terms, valueUsage(terms, usage), terms.isPartlyFree ? [false, true] : [terms.isFree]);
}

/** The same as if nothing had been used, or been due, in the time on plans that are never invoiced. */
export function reckonInvoiced(terms: Terms, usage: Usage): Reckoning {
  const lines = valueUsage(terms, usage).map((line): UsageLine => {
    const costs = line.costs.filter(([span]) => !isFree(terms.spans[span] as Stretch));
    return { ...line, costs, valuation: { ...line.valuation, cost: sumOf(costs, ([, cost]) => cost) } };
  });
  return reckonFrom(terms, lines, [false]);
}

/** `sides` has the values of `isFree` whose bounds count. */
function reckonFrom(terms: Terms, usageLines: readonly UsageLine[], sides: readonly boolean[]): Reckoning {
  const isSubscribed = terms.cycle.spells[0]?.subscription !== null;
  if (!isSubscribed && !usageLines.some(({ fed }) => fed)) return { lines: [], charges: [], deductions: [] };

  const linesOf = grouped(usageLines, ({ name }) => name.charge);
  const charges = [...terms.runs.keys()].map((name) => chargeTotal(terms, name, linesOf.get(name) ?? [], sides));
  const deductions = [...charges.map(cutOf), ...discountsOf(terms, charges)];
  const lines = [
    ...usageLines,
    ...feeLines(terms),
    ...charges.map(({ charge, topUp }) => due(termLine("minimum", charge), topUp)),
    ...roundDeductions(deductions, charges, terms.cycle.currency),
  ];
  lines.push(...minimumLines(terms, lines, charges));
  return {
    lines: lines.filter(({ name, valuation }) => name.kind === "usage" || valuation.cost !== 0n),
    charges: charges.sort((a, b) => compareText(a.charge, b.charge)),
    deductions,
  };
}

export function total(amounts: readonly Decimal[]): Decimal {
  return sumOf(amounts, (amount) => amount);
}

/** Each bound is one pool for invoiced time and one for free time, against the cost of the spans that have it. */
function chargeTotal(
  terms: Terms,
  charge: string,
  lines: readonly UsageLine[],
  sides: readonly boolean[],
): ChargeTotal {
  const { spans, cycle } = terms;
  const { usage, roundedUsage } = usageOf(terms, lines);
  const net = [...usage];
  function bound(term: "minimum" | "maximum", free: boolean): Decimal[] {
    const limitOf = (span: Stretch): Decimal | undefined => {
      const own = span.plan.charges.get(charge);
      return own?.enabled && isFree(span) === free ? own.spec[term] : undefined;
    };
    const costs = spans.map((span, index) => (limitOf(span) === undefined ? 0n : (net[index] as Decimal)));
    const gap = pooled(spans, limitOf, cycle.wholeUs) - total(costs);
    // The length alone counts where every minimum is 0, and the usage is below it.
    const weights = spans.map((span, index) => {
      const limit = limitOf(span);
      if (term === "maximum") return max(costs[index] as Decimal, 0n);
      return limit === undefined ? 0n : max(limit, 1n) * BigInt(lengthOf(span));
    });
    const shares = apportion(term === "minimum" ? max(gap, 0n) : min(gap, 0n), weights);
    for (const [index, share] of shares.entries()) net[index] = (net[index] as Decimal) + share;
    return shares;
  }
  const topUp = total(sides.flatMap((free) => bound("minimum", free)));
  const bySide = sides.map((free) => bound("maximum", free));
  const cuts = spans.map((_, span) => sumOf(bySide, (own) => own[span] as Decimal));
  const groups = groupTotals(terms, lines, cuts);
  return { charge, usage, net, roundedUsage, topUp, cut: total(cuts), discounts: [], groups };
}

function usageOf({ spans, cycle }: Terms, lines: readonly UsageLine[]): Pick<UsageTotal, "usage" | "roundedUsage"> {
  const usage = spans.map(() => 0n);
  for (const { costs } of lines) for (const [span, cost] of costs) usage[span] = (usage[span] as Decimal) + cost;
  return { usage, roundedUsage: sumOf(lines, ({ valuation }) => roundMoney(valuation.cost, cycle.currency)) };
}

/** `cuts` has the charge's for each span. */
function groupTotals(terms: Terms, lines: readonly UsageLine[], cuts: readonly Decimal[]): GroupTotal[] {
  const groups = [...grouped(lines, ({ groupKey }) => groupKey)]
    .sort(byKey)
    .map(([groupKey, own]) => ({ groupKey, group: (own[0] as UsageLine).name.group, ...usageOf(terms, own) }));
  const shares = cuts.map((cut, span) =>
    apportion(
      cut,
      groups.map(({ usage }) => max(usage[span] as Decimal, 0n)),
    ),
  );
  return groups.map(({ group, groupKey, usage, roundedUsage }, index) => {
    const own = shares.map((each) => each[index] as Decimal);
    const net = usage.map((cost, span) => cost + (own[span] as Decimal));
    return { group, groupKey, usage, net, roundedUsage, cut: total(own), discounts: [] };
  });
}

function cutOf({ charge, cut }: ChargeTotal): Deduction {
  return {
    line: due(termLine("discount", charge), cut),
    shareOf: (some) => some.find((each) => each.charge === charge)?.cut ?? 0n,
  };
}

/** A discount that several spans have is one line. Within a span they compound in their order. */
function discountsOf(terms: Terms, charges: readonly ChargeTotal[]): Deduction[] {
  const found = new Map<string, { rank: number; first: Interval; last: Interval; base: Decimal; off: Decimal }>();
  for (const [index, span] of terms.spans.entries()) {
    const texts = span.discounts.map(discountText);
    for (const [place, text] of texts.entries()) {
      const discount = span.discounts[place] as Discount;
      const key = `${text} ${texts.slice(0, place).filter((other) => other === text).length}`;
      const line = found.get(key) ?? { rank: found.size, first: span, last: span, base: 0n, off: 0n };
      found.set(key, line);
      line.last = span;
      // Shares are differences of the running discount, so they add up to the line, and the next one compounds exactly.
      const shareOf = (amount: Decimal): Decimal => {
        const before = line.off;
        line.base += amount;
        line.off = -divideHalfEven(line.base * discount.percent, 100n * ONE);
        return line.off - before;
      };
      const lower = ({ net, discounts }: UsageTotal, share: Decimal): void => {
        net[index] = (net[index] as Decimal) + share;
        discounts[line.rank] = (discounts[line.rank] ?? 0n) + share;
      };
      for (const whole of charges) {
        const before = line.off;
        const topUp = (whole.net[index] as Decimal) - sumOf(whole.groups, ({ net }) => net[index] as Decimal);
        for (const own of whole.groups) {
          lower(own, reaches(discount, whole.charge, own.group) ? shareOf(own.net[index] as Decimal) : 0n);
        }
        if (reaches(discount, whole.charge, NO_GROUP)) shareOf(topUp);
        lower(whole, line.off - before);
      }
    }
  }
  return [...found.values()].map(({ rank, first, last, off }) => ({
    line: due(termLine("discount", null, rank), off, partOf(terms, first, last)),
    shareOf: (some) => sumOf(some, ({ discounts }) => discounts[rank] ?? 0n),
  }));
}
