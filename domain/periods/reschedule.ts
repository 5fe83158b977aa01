import type { Account } from "../accounts/account.js";
import type { Journal } from "../accounts/journal.js";
import { groupKeyOf } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import { termsOf } from "../accounts/terms.js";
import { applyTerms } from "../invoicing/apply-terms.js";
import { emit, isSameValuation } from "../pipeline/emit.js";
import { settle } from "../pipeline/settle.js";
import { valueGroup } from "../rating/value-group.js";
import { invariant } from "../values/error.js";
import { syncPlanCredit } from "../wallet/plan-credit.js";
import { slotAt } from "./schedule.js";

/** The time of the latest rated event in the periods loaded; before any start if there is none. */
export function latestEventUs(account: Account): number {
  let latestUs = -Infinity;
  for (const { lines } of account.periods) {
    for (const { tally } of lines.values())
      if (tally.latestEventUs > 0) latestUs = Math.max(latestUs, tally.latestEventUs);
  }
  return latestUs;
}

/**
 * Follows a change in the account's subscriptions that takes effect after its latest rated event. No event moves to
 * another period, but a period that is cut short has a smaller allowance. An earlier change needs a replay.
 */
export function reschedule(journal: Journal, account: Account): void {
  for (const period of refit(journal, account)) revalue(journal, period);
  for (const period of journal.changedAfterClose) applyTerms(journal, period);
}

/** Moves each period's end to where the subscriptions now put it, or retires it. Returns those that changed. */
export function refit(journal: Journal, account: Account): Period[] {
  const changed: Period[] = [];
  for (const period of account.periods) {
    if (period.planId === null) continue;
    const slot = slotAt(account.subscriptions, journal.catalogs, period.startUs);
    const stands = slot?.startUs === period.startUs && (slot.subscription?.id ?? null) === period.subscriptionId;
    const { endUs, wholeUs, timezone } = stands ? slot : period;
    const same = endUs === period.endUs && wholeUs === period.wholeUs && timezone === period.timezone;
    if (same && period.retired !== stands) continue;
    Object.assign(period, { endUs, wholeUs, timezone, retired: !stands });
    if (!period.stored) continue;
    journal.periods.add(period);
    if (period.closedUs !== null) journal.changedAfterClose.add(period);
    syncPlanCredit(journal, period);
    changed.push(period);
  }
  return changed;
}

/** Values the period's usage again, and emits a correction for each line that differs. */
export function revalue(journal: Journal, period: Period): void {
  for (const { charge: name, group, tally } of [...period.lines.values()]) {
    if (tally.count === 0) continue;
    invariant(!period.retired && tally.latestEventUs < period.endUs, "only a replay moves events between periods");
    const charge = termsOf(journal.catalogs, period).plan.charges.get(name ?? "");
    invariant(charge, `the pinned plan has the charge ${name}`);
    const groupKey = groupKeyOf(group);
    for (const { line, rated } of valueGroup(period, charge, groupKey, charge.pricesFor(group, groupKey))) {
      if (isSameValuation(rated, line.emitted)) continue;
      const movements = settle(journal, line, rated.cost, line.tally.latestEventUs);
      emit(journal, line, rated, { kind: "correction", movements, unitCost: rated.unitCost });
    }
  }
}
