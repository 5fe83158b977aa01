import type { Period } from "../accounts/index.js";
import {
  type BilledLine,
  type GroupTotal,
  groupKeyOf,
  isFree,
  isTakenOff,
  type LineName,
  reckon,
  type Stretch,
  type Terms,
  total,
  type Usage,
  type UsageLine,
} from "../billing/index.js";
import type { Group } from "../facts/index.js";
import { apportion, type Decimal, lengthOf, max, min, portion, roundMoney, sumOf } from "../values/index.js";

/** What one group of a charge has used, and what that is billed at. */
export interface Earning {
  readonly charge: string;
  readonly group: Group;
  quantity: Decimal;
  revenue: Decimal;
}

export function earningKey(charge: string | null, group: Group): string {
  return `${charge}\0${groupKeyOf(group)}`;
}

/**
 * By `earningKey`: the rounded usage lines that this usage gives the period, with their shares of the rounded cuts to a
 * maximum and discounts. Fees, top-ups to a minimum and the discounts on those belong to no group.
 */
export function earningsOf(terms: Terms, period: Period, usage: Usage): Map<string, Earning> {
  const round = (amount: Decimal): Decimal => roundMoney(amount, period.currency);
  const { lines, charges } = reckon(terms, usage);
  const earnings = new Map<string, Earning>();
  function earningOf(charge: string | null, group: Group): Earning {
    const key = earningKey(charge, group);
    if (!earnings.has(key)) earnings.set(key, { charge: charge ?? "", group, quantity: 0n, revenue: 0n });
    return earnings.get(key) as Earning;
  }
  /** Differences of the rounded running sum, which add up to the rounded line. */
  function share(amounts: readonly (readonly [Earning, Decimal])[]): void {
    let sum = 0n;
    for (const [earning, amount] of amounts) {
      earning.revenue += round(sum + amount) - round(sum);
      sum += amount;
    }
  }

  for (const line of lines.filter(({ name }) => name.kind === "usage")) {
    const earning = earningOf(line.name.charge, line.name.group);
    earning.quantity += quantityOf(terms, line);
    earning.revenue += round(line.valuation.cost);
  }
  for (const { charge, groups } of charges) {
    for (const { group } of groups.filter(isTakenOff)) earningOf(charge, group).revenue = 0n;
  }
  const byCharge = charges.map(({ charge, groups }) =>
    groups.filter((own) => !isTakenOff(own)).map((own) => [earningOf(charge, own.group), own] as const),
  );
  const groups = byCharge.flat();
  for (const own of byCharge) share(own.map(([earning, { cut }]) => [earning, cut]));
  const ranks = charges.reduce((most, { discounts }) => Math.max(most, discounts.length), 0);
  for (let rank = 0; rank < ranks; rank++) share(groups.map(([earning, own]) => [earning, own.discounts[rank] ?? 0n]));
  const isRoundedBelowZero =
    sumOf(earnings.values(), ({ revenue }) => revenue) < 0n && sumOf(groups, ([, { net }]) => total(net)) >= 0n;
  if (isRoundedBelowZero) for (const earning of earnings.values()) earning.revenue = 0n;

  for (const [{ kind, charge, group }, amount] of varianceIn(period, lines)) {
    if (kind === "usage") earningOf(charge, group).revenue += amount;
    if (kind !== "discount") continue;
    const reached = [...earnings.values()].filter((earning) => (charge ?? earning.charge) === earning.charge);
    const weights = reached.map(({ revenue }) => max(revenue, 1n));
    share(apportion(amount, weights).map((own, index) => [reached[index] as Earning, own]));
  }
  if (terms.spans.some(isFree)) {
    const bought = boughtCreditIn(terms, period, lines);
    for (const [earning, own] of groups)
      leaveOutFreeTime(terms, earning, own, bought.get(earningKey(earning.charge, earning.group)) ?? 0n);
  }
  return earnings;
}

/** A level, such as a peak, holds for its part's share of the cycle. */
export function quantityOf(terms: Terms, { name, part, valuation }: BilledLine): Decimal {
  if (part === null || terms.runAt(name.charge as string, part.fromUs).meter?.sharing !== "level")
    return valuation.quantity;
  return portion(valuation.quantity, lengthOf(part), terms.cycle.endUs - terms.cycle.startUs);
}

/** For a period that was closed under earlier rules: by how much each rounded line was invoiced above today's. */
function varianceIn({ variance, lines, currency }: Period, today: readonly BilledLine[]): [LineName, Decimal][] {
  if (variance === null) return [];
  const billed = new Map(today.map((line) => [line.name.key, line]));
  return [...variance.lines].flatMap(([key, { cost }]): [LineName, Decimal][] => {
    const [name, due] = [lines.get(key) ?? billed.get(key)?.name, billed.get(key)?.valuation.cost ?? 0n];
    return name ? [[name, roundMoney(due + cost, currency) - roundMoney(due, currency)]] : [];
  });
}

/** By `earningKey`: what bought grants paid of free time. On a line that has both, they pay invoiced time first. */
function boughtCreditIn(terms: Terms, { account, lines }: Period, billed: readonly BilledLine[]): Map<string, Decimal> {
  const ids = new Set(account.grants.filter(({ paid }) => (paid ?? 0n) > 0n).map(({ id }) => id));
  const drawn = new Map<string, Decimal>();
  for (const { name, valuation, costs } of billed.filter((line): line is UsageLine => line.name.kind === "usage")) {
    const bought = sumOf(lines.get(name.key)?.draws ?? [], ({ grantId, amount }) => (ids.has(grantId) ? amount : 0n));
    const free = sumOf(costs, ([span, cost]) => (isFree(terms.spans[span] as Stretch) ? cost : 0n));
    const key = earningKey(name.charge, name.group);
    drawn.set(key, (drawn.get(key) ?? 0n) + max(min(bought - (valuation.cost - free), free), 0n));
  }
  return drawn;
}

/** Time that is never invoiced earns only what bought credit paid of it. */
function leaveOutFreeTime({ spans, cycle }: Terms, earning: Earning, { net }: GroupTotal, bought: Decimal): void {
  const free = sumOf(spans.entries(), ([index, span]) => (isFree(span) ? (net[index] as Decimal) : 0n));
  if (free === 0n) return;
  const invoiced = total(net) - free;
  earning.revenue = roundMoney(invoiced, cycle.currency) + max(min(bought, free), 0n);
}
