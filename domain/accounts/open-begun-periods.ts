import { tenuresOf } from "../cycles/index.js";
import type { Account } from "./account.js";
import type { Journal } from "./journal.js";
import { openPeriod, periodAt } from "./period-at.js";
import { openAdvance } from "./side-periods.js";

/**
 * Opens up to `limit` of a subscriber's periods, from the one that holds `fromUs` to the one that holds the present.
 * Returns the time to go on from, or null when no subscription reaches further.
 */
export function openBegunPeriods(journal: Journal, account: Account, fromUs: number, limit: number): number | null {
  let timeUs = fromUs;
  let opened = 0;
  for (const { startUs, endUs } of tenuresOf(account.subscriptions)) {
    for (timeUs = Math.max(timeUs, startUs); timeUs < endUs; opened++) {
      if (timeUs > journal.nowUs || opened >= limit) return timeUs;
      const period = periodAt(journal, account, timeUs);
      if (period === undefined) break;
      openPeriod(journal, period);
      openAdvance(journal, period);
      timeUs = period.endUs;
    }
  }
  return null;
}
