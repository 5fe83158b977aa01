import { type Account, type Journal, lineFor, openPeriod, type Period, periodAt, termsOf } from "../accounts/index.js";
import { MAX_LINES, noPriceFor, type Readings, readEvent, setAsideFor, TOO_MANY_GROUPS } from "../billing/index.js";
import { RATED, Rejection, type UsageEvent, unrated, type Verdict } from "../events/index.js";
import { readMeter } from "../metering/index.js";

export interface Resolved extends Readings {
  readonly period: Period;
}

const NO_CATALOG = unrated("noCatalog", "No catalog has been applied");
const NO_PLAN = unrated("noPlan", "The customer has no subscription at this time, and there is no default plan");
const NO_METER = unrated("noMeter", "No meter matches the event");
const NO_CHARGE = unrated("noCharge", "The plan has no enabled charge with a price for the event's meters and group");
const ERASED = unrated("erased", "The customer's usage of this time has been erased");
const NO_ROOM = unrated("tooManyGroups", TOO_MANY_GROUPS);

/** Step 2. Finds the period, and the meters and charges of its terms, or the verdict of an event that has no period. */
export function resolve(journal: Journal, account: Account, event: UsageEvent): Resolved | Verdict {
  if (event.timeUs < account.erasedBeforeUs) return ERASED;
  if (account.setAside !== null) return unrated("setAside", setAsideFor(account.setAside));
  const period = periodAt(journal, account, event.timeUs);
  if (period) {
    const readings = readEvent(termsOf(journal.catalogs, period), event);
    if (readings instanceof Rejection) return readings;
    return { period, targets: readings.targets, metered: readings.metered, unpriced: readings.unpriced };
  }
  const catalog = journal.catalogs.at(event.timeUs)?.catalog;
  if (catalog === undefined) return NO_CATALOG;
  const readings = catalog.metersByEvent.get(event.type)?.map((meter) => readMeter(meter, event));
  return readings?.find((reading) => reading instanceof Rejection) ?? NO_PLAN;
}

/** The verdict of an event that holds its identity. Usage that should be billed and cannot be holds the invoice. */
export function admit(journal: Journal, { period, targets, metered, unpriced }: Resolved): Verdict {
  if (unpriced && period.held === null) hold(journal, period, noPriceFor(unpriced));
  if (targets.length === 0) return metered ? NO_CHARGE : NO_METER;
  const { lines } = period;
  if (lines.size >= MAX_LINES && targets.some(({ run, part, groupKey }) => !lines.has(run.keyOf(part, groupKey)))) {
    hold(journal, period, TOO_MANY_GROUPS);
    return NO_ROOM;
  }
  for (const target of targets) lineFor(period, target, target.part);
  return RATED;
}

function hold(journal: Journal, period: Period, reason: string): void {
  if (period.closedUs !== null || period.held !== null) return;
  openPeriod(journal, period);
  period.held = reason;
  journal.periods.add(period);
}
