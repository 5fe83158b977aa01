import type { Journal } from "../accounts/journal.js";
import { NOTHING } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import { openPeriod } from "../periods/period-at.js";
import { scopeOf } from "../pipeline/emit.js";
import { NO_MOVEMENTS } from "../pipeline/settle.js";
import { invariant } from "../values/error.js";
import { applyTerms } from "./apply-terms.js";

/** How many facts are billed in the period, not counting `periodClosed`. It is fixed from the close on. */
export function billedFactCount(period: Period): number {
  return [...period.lines.values()].reduce((count, line) => count + line.factCount, period.carriedFacts);
}

/** Emits what is still owed, and ends with a `periodClosed` fact. Later changes are billed in a later period. */
export function closePeriod(journal: Journal, period: Period): void {
  invariant(period.closedUs === null, "a period closes once");
  openPeriod(journal, period);
  applyTerms(journal, period);
  journal.facts.push({
    kind: "periodClosed",
    scope: scopeOf(journal, period, period),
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
  journal.periods.add(period);
}
