import { Terms } from "../billing/index.js";
import { type Cycle, cycleAt } from "../cycles/index.js";
import { invariant } from "../values/index.js";
import type { Account } from "./account.js";
import type { Journal } from "./journal.js";
import { headingOf, type Period, periodId, termsOf, UNTOUCHED } from "./period.js";
import { syncPlanCredit } from "./plan-credit.js";
import { followCycle, openAdvance } from "./side-periods.js";

/** The period that holds the time, if a plan covers it. A new one is stored only if `openPeriod` is called on it. */
export function periodAt(journal: Journal, account: Account, timeUs: number): Period | undefined {
  const { periods } = account;
  for (let index = periods.length - 1; index >= 0; index--) {
    const period = periods[index] as Period;
    if (period.startUs <= timeUs && timeUs < period.endUs && !period.retired) return period;
  }
  invariant(timeUs >= account.loadedFromUs, "an account is loaded from before the times that it is asked about");

  const { catalogs, rebuild } = journal;
  const cycle = cycleAt(account.subscriptions, catalogs, timeUs);
  if (cycle === undefined) return undefined;
  const place = rebuild?.place(cycle);
  const pin = place ? place.pin : catalogs.repricingOf(cycle.startUs, cycle.endUs);
  const terms = Terms.of(catalogs, cycle, pin);
  if (terms === undefined) return undefined;

  const { endUs, timezone, subscriptionId, planId, catalogVersion, free, payer, threshold } = headingOf(terms);
  const period: Period = {
    id: place?.id ?? periodId(account, seriesOf(cycle), cycle.startUs),
    account,
    subscriptionId,
    currency: cycle.currency,
    startUs: cycle.startUs,
    endUs,
    timezone,
    planId,
    catalogVersion,
    free,
    payer,
    threshold,
    invoiced: !free,
    pin,
    revision: rebuild?.revision ?? 0,
    ...UNTOUCHED,
    closesByItself: wasKnownInTime(account, cycle),
    lines: new Map(),
    terms,
  };
  periods.push(period);
  return period;
}

function seriesOf({ spells: [first], currency }: Cycle): string {
  if (!first?.subscription) return "";
  return first.subscription.ownPeriod ? first.subscription.id : currency;
}

function wasKnownInTime(account: Account, { spells, endUs }: Cycle): boolean {
  return spells.some(({ subscription }) => (subscription ?? account).createdUs < endUs);
}

/** Makes a new period part of the books: it gets its plan's credit and its advance invoice, and the journal stores it. */
export function openPeriod(journal: Journal, period: Period): void {
  if (period.stored || journal.periods.has(period)) return;
  journal.periods.add(period);
  if (journal.rebuild !== undefined) return;
  syncPlanCredit(journal, period);
  openAdvance(journal, period);
}

/** Brings what the books copy from the terms up to date: the heading, and the plan's credit. */
export function followTerms(journal: Journal, period: Period): void {
  if (!period.retired) {
    const terms = termsOf(journal.catalogs, period);
    const { free, payer } = period;
    Object.assign(period, headingOf(terms));
    if (period.closedUs !== null) Object.assign(period, { free: period.free && free, payer });
    else period.invoiced = !period.free || period.owes || (period.invoiced && period.carriedFacts > 0);
    period.closesByItself ||= wasKnownInTime(period.account, terms.cycle);
  }
  journal.periods.add(period);
  syncPlanCredit(journal, period);
  followCycle(journal, period);
}
