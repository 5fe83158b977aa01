import { z } from "zod";
import { erasedCycle, eventSpanOf, hasUsageLines, type Period, termsOf } from "../../domain/accounts/index.js";
import type { EventPass, Terms } from "../../domain/billing/index.js";
import { localMidnight } from "../../domain/calendar/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { cycleAt } from "../../domain/cycles/index.js";
import type { WrittenTime } from "../../domain/documents/index.js";
import { excerpt } from "../../domain/events/index.js";
import {
  Buckets,
  type BucketUnit,
  checkLimit,
  checkShown,
  type SeriesRow,
  SeriesRows,
  walkCycle,
} from "../../domain/series/index.js";
import { DAY_US, type Interval, LATEST_US, MeterlineError } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { openingOf } from "../gauges/index.js";
import { historyIn } from "../history/index.js";
import type { Needs } from "../needs.js";
import { type Forecast, forecastView, loadCurrentCycle, timezoneAt } from "./current-cycle.js";
import { loadCyclesIn } from "./load-cycles.js";

export interface SeriesQuery extends PageRequest {
  readonly meter?: string;
  readonly from?: WrittenTime;
  readonly to?: WrittenTime;
  readonly bucket: BucketUnit;
  readonly groupBy?: readonly string[];
  readonly where?: Readonly<Record<string, string[]>>;
  /** What becomes of the cycles that a payer pays for. By default they are added to its own. */
  readonly members?: "sum" | "each" | "none";
}

export interface SeriesReader {
  /** For a portal link: the properties that it may see, besides those that its invoices show. */
  readonly dimensions?: readonly string[];
  /** Once it is true, no more events are read. */
  hasLeft(): boolean;
}

export interface UsageSeries extends Page<SeriesRow>, Interval {
  readonly timezone: string;
  readonly forecast: Forecast | null;
}

const cursorSchema = z.tuple([
  z
    .int()
    .min(-32 * DAY_US)
    .max(LATEST_US),
  z.string(),
]);

/** By service period: late usage counts where it happened, not where it is billed. */
export function readSeries(
  runtime: Needs<"catalogs" | "clock" | "db">,
  customer: string,
  query: SeriesQuery,
  { dimensions, hasLeft }: SeriesReader,
): Promise<UsageSeries> {
  const { meter, from, to, groupBy = [], where = {}, members, limit } = query;
  const [withMembers, byCustomer] = [members !== "none", members === "each"];
  const [afterUs = -Infinity, afterKey = ""] = readCursor(query.cursor, cursorSchema) ?? [];
  const nowUs = runtime.clock.nowUs();
  return runtime.db.transaction(
    async (tx) => {
      const catalogs = await runtime.catalogs.load(tx);
      const { account, cycle } = await loadCurrentCycle(tx, catalogs, customer, nowUs, withMembers);
      // A link is not told which meters the catalog has.
      if (meter !== undefined && !dimensions && !catalogs.versions.some(({ catalog }) => catalog.meters.has(meter))) {
        throw new MeterlineError("invalidRequest", `meter: there is no meter ${excerpt(meter)}`);
      }
      // Noon in UTC is on the same date nearly everywhere.
      const timezone = timezoneAt(account, catalogs, from ? from.us + (from.isDate ? DAY_US / 2 : 0) : nowUs);
      const usOf = ({ us, isDate }: WrittenTime): number => (isDate ? localMidnight(us, timezone) : us);
      const cycleOrMonthAt = (timeUs: number): Interval => {
        const own = cycleAt(account.subscriptions, catalogs, Math.max(timeUs, 0));
        return own ? { fromUs: own.startUs, toUs: own.endUs } : new Buckets(timezone, "month").at(timeUs);
      };
      const fromUs = from ? usOf(from) : cycleOrMonthAt(to ? usOf(to) - 1 : nowUs).fromUs;
      const toUs = to ? usOf(to) : cycleOrMonthAt(Math.max(nowUs, fromUs)).toUs;
      if (fromUs >= toUs) throw new MeterlineError("invalidRequest", "from must be before to");
      const buckets = new Buckets(timezone, query.bucket);
      checkLimit("buckets", buckets.countIn({ fromUs, toUs }));

      const span = { fromUs: Math.max(fromUs, afterUs), toUs };
      const rows = new SeriesRows({ ...span, buckets, meter, groupBy, where, byCustomer });
      const periods = await loadCyclesIn(tx, customer, span, withMembers);
      const unnamed = rows.dimensions.filter((name) => dimensions && !dimensions.includes(name));
      if (unnamed.length > 0) {
        const termsIn = (period: Period): Terms => termsOf(catalogs, period);
        checkShown(unnamed, meter, cycle?.periods.map(termsIn) ?? [], periods.map(termsIn));
      }
      for (const period of periods) {
        if (rows.countWithin({ fromUs: afterUs + 1, toUs: period.startUs }) > limit) continue;
        await addCycle(tx, catalogs, rows, period, hasLeft);
      }
      const later = rows.finish().filter((row) => row.fromUs > afterUs || row.key > afterKey);
      const isWhole = cycle !== undefined && Object.keys(where).length === 0;
      return {
        ...pageOf(later, limit, (row) => [row.fromUs, row.key]),
        fromUs,
        toUs,
        timezone,
        forecast: isWhole ? forecastView(catalogs, cycle, nowUs, meter) : null,
      };
    },
    { snapshot: true },
  );
}

function addCycle(
  tx: Sql,
  catalogs: CatalogHistory,
  rows: SeriesRows,
  period: Period,
  hasLeft: () => boolean,
): Promise<void> {
  const span = eventSpanOf(period);
  if (period.erased && hasUsageLines(period))
    throw erasedCycle(span.customer, period, "has no series. Ask for a later time");
  const pass: EventPass = async (visit, inOrder) => {
    if (period.lines.size === 0) return;
    await historyIn(tx).events.eachBillable(span, null, inOrder, (stored) => {
      if (hasLeft()) throw new MeterlineError("invalidRequest", "The caller has left");
      visit(stored);
    });
  };
  const opening = openingOf((work) => work(tx), catalogs, period);
  return walkCycle(rows, period, termsOf(catalogs, period), pass, opening);
}
