import {
  type Journal,
  NO_MOVEMENTS,
  openPeriod,
  type Period,
  scopeOf,
  setOwes,
  sidesOf,
  stretchAt,
} from "../accounts/index.js";
import { type Bill, NOTHING } from "../billing/index.js";
import { type Entry, postEntries, type Settlement } from "../contracts/index.js";
import { invariant } from "../values/index.js";
import { post, reclaim } from "./post.js";

/** How many facts are billed in the period, not counting `periodClosed`. It is fixed from the close on. */
export function billedFactCount(period: Period): number {
  return [...period.lines.values()].reduce((count, line) => count + line.factCount, period.carriedFacts);
}

/** With the open invoices that they deduct, each before its cycle. */
export function withSides(periods: readonly Period[]): Period[] {
  const isOpen = ({ closedUs, owes }: Period): boolean => closedUs === null && owes;
  return [...new Set(periods.flatMap((period) => [...sidesOf(period).filter(isOpen), period]))];
}

/**
 * Closes these periods of one account, in order. `bills` is from `billsOf`: the corrections that it has for closed
 * periods go on their invoices first.
 */
export function closeInOrder(
  journal: Journal,
  periods: readonly Period[],
  bills: ReadonlyMap<Period, Bill>,
  settlements?: ReadonlyMap<Period, Settlement>,
): void {
  const ids = new Set<string | null>(periods.map(({ id }) => id));
  for (const [period, bill] of bills) if (ids.has(period.billedIn)) post(journal, period, bill);
  for (const period of periods)
    closePeriod(journal, period, bills.get(period) as Bill, settlements?.get(period)?.entries ?? []);
  if (periods[0]) reclaim(journal, periods[0].account);
}

/** Emits what is still owed, and ends with a `periodClosed` fact. Later changes are billed in a later period. */
function closePeriod(journal: Journal, period: Period, bill: Bill, entries: readonly Entry[]): void {
  invariant(period.closedUs === null, "a period closes once");
  openPeriod(journal, period);
  post(journal, period, bill);
  postEntries(journal, period, entries);
  // What it was opened for has gone.
  if (period.retired && billedFactCount(period) === 0) period.invoiced = false;
  const cycle = period.account.periods.find(({ id }) => id === period.cycleId);
  if (cycle && period.invoiced) setOwes(journal, cycle, true);
  journal.facts.push({
    kind: "periodClosed",
    scope: scopeOf(period, period, stretchAt(journal, period)),
    cause: undefined,
    raw: 0n,
    derived: 0n,
    change: NOTHING,
    cumulative: NOTHING,
    outcome: "none",
    unitCost: 0n,
    wallet: 0n,
    movements: NO_MOVEMENTS,
    sign: 1,
    replayed: false,
    factCount: billedFactCount(period),
  });
  period.closedUs = journal.nowUs;
  period.held = null;
  journal.periods.add(period);
}
