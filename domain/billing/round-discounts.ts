import { compareText, type Decimal, max, min, roundMoney, sumOf } from "../values/index.js";
import type { ChargeTotal, UsageTotal } from "./reckon.js";
import type { BilledLine } from "./value-usage.js";

/** A discount, or a cut to a maximum, and what it is before rounding on some charges. */
export interface Deduction {
  readonly line: BilledLine;
  shareOf(charges: readonly ChargeTotal[]): Decimal;
}

/** Whether a maximum and discounts leave nothing of it. */
export function isTakenOff({ net, cut, discounts }: UsageTotal): boolean {
  return net.every((amount) => amount === 0n) && [cut, ...discounts].some((amount) => amount !== 0n);
}

/** The charges without the groups that are taken off in full. Those come to 0, however their lines round. */
export function stillDue(charges: readonly ChargeTotal[]): ChargeTotal[] {
  return charges.flatMap((whole) => {
    if (isTakenOff(whole)) return [];
    const gone = whole.groups.filter(isTakenOff);
    if (gone.length === 0) return whole;
    const less = (figureOf: (own: UsageTotal) => Decimal | undefined): Decimal =>
      (figureOf(whole) ?? 0n) - sumOf(gone, (own) => figureOf(own) ?? 0n);
    return {
      ...whole,
      usage: whole.usage.map((_, span) => less(({ usage }) => usage[span])),
      roundedUsage: less(({ roundedUsage }) => roundedUsage),
      cut: less(({ cut }) => cut),
      discounts: whole.discounts.map((_, rank) => less(({ discounts }) => discounts[rank])),
      groups: whole.groups.filter((own) => !isTakenOff(own)),
    };
  });
}

/** The lines of these charges, each rounded by itself. */
export function roundedLinesOf(charges: readonly ChargeTotal[], currency: string): Decimal {
  const round = (amount: Decimal): Decimal => roundMoney(amount, currency);
  const ranks = (charges[0]?.discounts ?? []).keys();
  return (
    sumOf(charges, ({ roundedUsage, topUp, cut }) => roundedUsage + round(topUp) + round(cut)) +
    sumOf(ranks, (rank) => round(sumOf(charges, ({ discounts }) => discounts[rank] ?? 0n)))
  );
}

/** What an invoice asks for these charges, before credit. Rounding alone never takes that below 0. */
export function roundedNetOf(charges: readonly ChargeTotal[], currency: string): Decimal {
  const rounded = roundedLinesOf(stillDue(charges), currency);
  return sumOf(charges, ({ net }) => sumOf(net, (amount) => amount)) < 0n ? rounded : max(rounded, 0n);
}

/**
 * The deductions' lines, moved so that the invoice comes to `roundedNetOf`. The one that takes most off what is no
 * longer due moves first, then the largest, and each but the last stops at 0.
 */
export function roundDeductions(
  deductions: readonly Deduction[],
  charges: readonly ChargeTotal[],
  currency: string,
): BilledLine[] {
  let gap = roundedNetOf(charges, currency) - roundedLinesOf(charges, currency);
  if (gap === 0n) return deductions.map(({ line }) => line);
  const due = stillDue(charges);
  const inTurn = deductions
    .map(({ line, shareOf }) => ({ line, cost: line.valuation.cost, gone: line.valuation.cost - shareOf(due) }))
    .filter(({ cost }) => cost !== 0n)
    .sort(
      (a, b) =>
        Number(a.gone - b.gone) ||
        Number(a.cost - b.cost) ||
        compareText(a.line.name.charge ?? "", b.line.name.charge ?? ""),
    );
  const moved = new Map<BilledLine, BilledLine>();
  for (const [index, { line, cost }] of inTurn.entries()) {
    const rounded = roundMoney(cost, currency);
    const step = index === inTurn.length - 1 ? gap : min(gap, max(-rounded, 0n));
    if (step !== 0n) moved.set(line, { ...line, valuation: { ...line.valuation, cost: rounded + step } });
    gap -= step;
  }
  return deductions.map(({ line }) => moved.get(line) ?? line);
}
