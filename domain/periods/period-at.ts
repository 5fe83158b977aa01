import type { Account } from "../accounts/account.js";
import type { Journal } from "../accounts/journal.js";
import { type Period, periodId } from "../accounts/period.js";
import { planIn } from "../catalog/catalog-history.js";
import { invariant } from "../values/error.js";
import { syncPlanCredit } from "../wallet/plan-credit.js";
import { slotAt } from "./schedule.js";

export const UNTOUCHED = { retired: false, closedUs: null, billedIn: null, carriedFacts: 0, stored: false } as const;

/** The period that holds the time, if a plan covers it. A new one is stored only if `openPeriod` is called on it. */
export function periodAt(journal: Journal, account: Account, timeUs: number): Period | undefined {
  const { periods } = account;
  for (let index = periods.length - 1; index >= 0; index--) {
    const period = periods[index] as Period;
    if (period.startUs <= timeUs && timeUs < period.endUs && !period.retired) return period;
  }
  invariant(timeUs >= account.loadedFromUs, "an account is loaded from before the times that it is asked about");

  const { catalogs, rebuild } = journal;
  const slot = slotAt(account.subscriptions, catalogs, timeUs);
  if (slot === undefined) return undefined;
  const { subscription, startUs, endUs, wholeUs, timezone } = slot;
  const subscriptionId = subscription?.id ?? null;
  const planName = subscription?.plan ?? null;
  const id = periodId(account, subscriptionId, startUs);
  const asked = rebuild?.versionFor(id, startUs, planName);
  const catalogVersion =
    asked !== undefined && planIn(catalogs.get(asked), planName) ? asked : catalogs.pinFor(planName, startUs)?.version;
  const plan = catalogVersion === undefined ? undefined : planIn(catalogs.get(catalogVersion), planName);
  if (catalogVersion === undefined || plan === undefined) return undefined;

  const period: Period = {
    id,
    account,
    subscriptionId,
    currency: plan.currency,
    startUs,
    endUs,
    wholeUs,
    timezone,
    planId: plan.name,
    catalogVersion,
    revision: rebuild?.revision ?? 0,
    ...UNTOUCHED,
    lines: new Map(),
    terms: undefined,
  };
  periods.push(period);
  return period;
}

/** Makes a new period part of the books: it gets its plan's credit, and the journal stores it. */
export function openPeriod(journal: Journal, period: Period): void {
  if (period.stored || journal.periods.has(period)) return;
  journal.periods.add(period);
  if (journal.rebuild === undefined) syncPlanCredit(journal, period);
}
