import {
  type Account,
  billedPeriod,
  erasedCycle,
  followTerms,
  type Journal,
  latestEventUs,
  openAdvance,
  type Period,
  sidesOf,
  termsOf,
  termsUnder,
} from "../accounts/index.js";
import type { CatalogHistory } from "../catalog/index.js";
import { type Subscription, tenureAt } from "../cycles/index.js";
import { compareText } from "../values/index.js";
import { rebill } from "./rebill.js";

/** Whether these subscriptions would count a rated event on another line or in another period. That needs a replay. */
export function movesEvents(catalogs: CatalogHistory, account: Account, next: readonly Subscription[]): boolean {
  return account.periods.some((period) => {
    const latestUs = latestEventUs(period);
    return latestUs > 0 && !termsUnder(catalogs, next, period)?.measuresLike(termsOf(catalogs, period), latestUs);
  });
}

/** Throws if these subscriptions would bill an erased cycle otherwise, or bring back one that was retired. */
export function refuseErased(catalogs: CatalogHistory, account: Account, next: readonly Subscription[]): void {
  const { customer, periods } = account;
  const changed = periods.find((period) => {
    if (!period.erased) return false;
    const terms = termsUnder(catalogs, next, period);
    if (!period.retired) return !terms?.billsLike(termsOf(catalogs, period));
    return terms !== undefined && periods.every(({ retired, startUs }) => retired || startUs !== period.startUs);
  });
  if (changed) throw erasedCycle(customer, changed, "cannot change. Date the change after it, or issue a credit note");
}

/** Gives the account subscriptions that move no event, and bills what they change. */
export function reschedule(journal: Journal, account: Account, subscriptions: readonly Subscription[]): void {
  for (const period of refit(journal, account, subscriptions)) {
    rebill(journal, period);
    journal.refitted.add(period);
  }
}

/**
 * Gives the account these subscriptions, and fits each period to the cycle that now starts where it does, or retires
 * it. Returns those whose bill may have changed, in order.
 */
export function refit(journal: Journal, account: Account, subscriptions: readonly Subscription[]): Period[] {
  const { catalogs } = journal;
  refuseErased(catalogs, account, subscriptions);
  const periods = byClaim(account.periods.filter(({ planId }) => planId !== null));
  const before = periods.map((period) => (period.retired ? undefined : termsOf(catalogs, period)));
  account.subscriptions = [...subscriptions];
  const taken = new Set<number>();
  const invoicedEnds = new Map(periods.filter(({ closedUs }) => closedUs !== null).map((each) => [each, each.endUs]));
  const changed = periods.filter((period, index) => {
    const terms = taken.has(period.startUs) ? undefined : termsUnder(catalogs, subscriptions, period);
    if (terms) taken.add(period.startUs);
    const earlier = before[index];
    Object.assign(period, { terms, retired: terms === undefined });
    if (terms === undefined && earlier === undefined) return false;
    // What held it may lie outside it now. If not, the close finds it again.
    if ((terms?.cycle.endUs ?? 0) < period.endUs) period.held = null;
    if (!period.stored && !journal.periods.has(period)) {
      account.periods.splice(account.periods.indexOf(period), 1);
      return false;
    }
    followTerms(journal, period);
    openAdvance(journal, period);
    if (period.closedUs === null) period.dueAtStart = isOnlyRefund(period);
    return !(terms && earlier?.billsLike(terms));
  });
  for (const [period, endUs] of invoicedEnds) {
    const isCancelled =
      changed.includes(period) && period.subscriptionId !== null && !tenureAt(subscriptions, endUs - 1);
    if (endUs < period.endUs || (isCancelled && !period.free))
      billedPeriod(journal, period, Math.min(endUs, period.endUs), isCancelled);
  }
  return changed.sort((a, b) => a.startUs - b.startUs);
}

/** A cancellation has removed the cycle, and all that it has to invoice is the return of what was invoiced ahead. */
function isOnlyRefund(period: Period): boolean {
  const { retired, payer, account, endUs } = period;
  if (!retired || payer !== null || tenureAt(account.subscriptions, endUs - 1)) return false;
  // What is settled with commitments and members depends on the cycles before it.
  const waits =
    account.settles && account.periods.some((each) => each.closedUs === null && each.endUs <= period.startUs);
  return !waits && sidesOf(period).some(({ closedUs, invoiced }) => closedUs !== null && invoiced);
}

/** Of two periods that one cycle could have, the one that comes first here has it. */
export function byClaim<Each extends Pick<Period, "id" | "retired">>(periods: readonly Each[]): Each[] {
  return periods.toSorted((a, b) => Number(a.retired) - Number(b.retired) || compareText(a.id, b.id));
}
