import { debit, emit, type Journal, lineOf, type Period, termsOf } from "../accounts/index.js";
import { advanceFees, entryLine, type LineKind, NOTHING } from "../billing/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import type { Group } from "../facts/index.js";
import { isFed } from "../metering/index.js";
import { type Decimal, roundMoney, sumOf } from "../values/index.js";
import type { Entry } from "./dealings.js";
import type { Item } from "./item.js";

export function charged(kind: LineKind, group: Group, cost: Decimal, charge: string | null = null): Entry {
  return { name: entryLine(kind, group, charge), valuation: { ...NOTHING, cost } };
}

/** Like the credit line, it lowers the total and is no change in what anything cost. */
export function credited(group: Group, credit: Decimal): Entry {
  return { name: entryLine("credit", group), valuation: { ...NOTHING, credit } };
}

export function amountOf({ valuation }: Pick<Entry, "valuation">, currency: string): Decimal {
  return roundMoney(valuation.cost, currency) - valuation.credit;
}

/** The default plan bills only the cycles in which it is used. */
function isBilled({ subscriptionId, lines }: Period): boolean {
  return subscriptionId !== null || [...lines.values()].some(({ tally }) => isFed(tally));
}

/** Those that follow from the period alone: its items, or the fees of an advance invoice. */
export function ownEntries(catalogs: CatalogHistory, period: Period, items: readonly Item[]): Entry[] {
  const cycle = period.kind === "advance" ? period.account.periods.find(({ id }) => id === period.cycleId) : undefined;
  const fees = cycle && !cycle.retired && period.owes && isBilled(cycle) ? advanceFees(termsOf(catalogs, cycle)) : [];
  return [
    ...fees.map(({ addOn, fee }) => charged("fee", { advance: addOn?.id ?? "plan" }, fee, addOn?.plan.name)),
    ...items
      .filter((item) => item.period.id === period.id)
      .map(({ kind, id, amount }) => charged(kind === "grant" ? "credit" : kind, { item: id }, amount)),
  ];
}

/** What an advance or a threshold invoice comes to. */
export function totalOfSide(catalogs: CatalogHistory, side: Period, items: readonly Item[]): Decimal {
  if (side.closedUs !== null) return sumOf(side.lines.values(), ({ emitted }) => emitted.cost);
  return sumOf(ownEntries(catalogs, side, items), ({ valuation }) => valuation.cost);
}

export function postEntries(journal: Journal, period: Period, entries: readonly Entry[]): void {
  for (const { name, valuation, movement } of entries) {
    const line = lineOf(period, name);
    const movements = movement ? [debit(journal, line, movement.grantId, movement.amount)] : [];
    emit(journal, line, valuation, { kind: name.kind, movements });
  }
}
