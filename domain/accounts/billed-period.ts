import { boundary, CALENDAR_ANCHOR_US, type Calendar, indexAt } from "../calendar/index.js";
import type { Interval } from "../values/index.js";
import type { Account } from "./account.js";
import type { Journal } from "./journal.js";
import { type Period, periodId } from "./period.js";
import { openPeriod, periodAt } from "./period-at.js";
import { periodWithoutTerms } from "./side-periods.js";

const MONTHS: Calendar = { anchorUs: CALENDAR_ANCHOR_US, timezone: "UTC", cadence: "month" };

export function calendarMonthAt(timeUs: number): Interval {
  const index = indexAt(MONTHS, timeUs);
  return { fromUs: boundary(MONTHS, index), toUs: boundary(MONTHS, index + 1) };
}

/**
 * The period whose invoice takes a change to this one: itself while it is open, then the first later one still open.
 * The choice is kept until that one closes too, so that a period's adjustments are never open on two invoices. What a
 * cancellation gives back does not wait for a cycle of the default plan, nor for a carrier's end.
 */
export function billedPeriod(
  journal: Journal,
  period: Period,
  invoicedEndUs = period.endUs,
  cancelled = false,
): Period {
  if (period.closedUs === null) return period;
  const { account, currency, payer } = period;
  let target = account.periods.find(({ id }) => id === period.billedIn) ?? period;
  let fromUs = target === period ? invoicedEndUs : target.endUs;
  if (target.closedUs === null && !(cancelled && target.retired)) return target;
  for (; target.closedUs !== null; fromUs = target.endUs) {
    const next = fromUs < period.endUs ? undefined : periodAt(journal, account, fromUs);
    const fits = next?.currency === currency && next.payer === payer && !(cancelled && next.subscriptionId === null);
    // A carrier runs to the end of a cycle that was lengthened after its close, or else to that of the calendar month.
    const toUs = fromUs < period.endUs ? period.endUs : calendarMonthAt(fromUs).toUs;
    target = fits ? next : carrierOf(account, period, { fromUs, toUs });
  }
  openPeriod(journal, target);
  if (cancelled && target.planId === null && payer === null) {
    journal.periods.add(Object.assign(target, { dueAtStart: true, closesByItself: true }));
  }
  period.billedIn = target.id;
  journal.periods.add(period);
  return target;
}

/** A period for what no cycle in the currency can take: adjustments, a true-up, or the cycles of a tree's members. */
export function carrierOf(
  account: Account,
  { currency, catalogVersion, payer }: Pick<Period, "currency" | "catalogVersion" | "payer">,
  { fromUs: startUs, toUs: endUs }: Interval,
): Period {
  const id = periodId(account, payer === null ? `carrier ${currency}` : `carrier ${currency} ${payer}`, startUs);
  const closesByItself = endUs > account.createdUs;
  const heading = { currency, startUs, endUs, timezone: "UTC", catalogVersion, payer };
  return periodWithoutTerms(account, { id, kind: "cycle", cycleId: null, closesByItself, ...heading });
}
