import { eventSpanOf, type Period, readingsIn, termsOf } from "../../domain/accounts/index.js";
import { CycleEvents, type EventPass } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import type { Database, Sql } from "../../infra/db/database.js";
import { openingOf } from "../gauges/index.js";
import { historyIn } from "./back-end.js";
import type { LaneOffsets, Search } from "./events.js";

/** Periods with fewer share one query, which costs less than a cursor each. */
const SMALL_PERIOD = 5000;
const MAX_SHARED_ROWS = 150_000;
/** For the records that a period has not counted, such as repeats. With more than that it gets its cursor. */
const SPARE_ROWS = 100;

/** One period's events, read anew each time that they are gone through. `within` gives a transaction. */
export function streamedEvents(
  within: (work: (tx: Sql) => Promise<void>) => Promise<void>,
  catalogs: CatalogHistory,
  period: Period,
  horizon: LaneOffsets | null,
  search?: Search,
): CycleEvents {
  const pass: EventPass = (visit, inOrder) =>
    within((tx) => historyIn(tx).events.eachBillable(eventSpanOf(period), horizon, inOrder, visit, search));
  return new CycleEvents(termsOf(catalogs, period), pass, openingOf(within, catalogs, period));
}

/** The events of many periods, none of which is retired. Memory is bounded, whatever their counters say. */
export async function eventsOfPeriods(
  db: Database,
  catalogs: CatalogHistory,
  periods: readonly Period[],
  horizon: LaneOffsets | null,
  search?: Search,
): Promise<Map<Period, CycleEvents>> {
  const within = (work: (tx: Sql) => Promise<void>): Promise<void> => db.transaction(work, { snapshot: true });
  const events = new Map(periods.map((period) => [period, streamedEvents(within, catalogs, period, horizon, search)]));
  if (search === "exhaustive") return events;
  let room = MAX_SHARED_ROWS;
  const small = periods.flatMap((period) => {
    const limit = readingsIn(period) * 2 + SPARE_ROWS;
    if (readingsIn(period) > SMALL_PERIOD || limit > room) return [];
    room -= limit;
    return { ...eventSpanOf(period), limit, period };
  });
  if (small.length === 0) return events;
  const passes = await historyIn(db).events.billable(small, horizon);
  for (const [index, { period }] of small.entries()) {
    const pass = passes[index];
    if (pass) events.set(period, new CycleEvents(termsOf(catalogs, period), pass, openingOf(within, catalogs, period)));
  }
  return events;
}
