import { sql } from "kysely";
import { z } from "zod";
import { erasedCycle, eventSpanOf, hasUsageLines, type Period, termsOf } from "../../domain/accounts/index.js";
import type { EventPass } from "../../domain/billing/index.js";
import { localMidnight } from "../../domain/calendar/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { cycleAt } from "../../domain/cycles/index.js";
import type { WrittenTime } from "../../domain/documents/index.js";
import { excerpt } from "../../domain/events/index.js";
import {
  Buckets,
  type BucketUnit,
  checkLimit,
  type SeriesRow,
  SeriesRows,
  walkCycle,
} from "../../domain/series/index.js";
import { DAY_US, type Interval, LATEST_US, MeterlineError } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { LIVE_BOOK, loadAccounts } from "../accounts/index.js";
import { openingOf } from "../gauges/index.js";
import { historyIn } from "../history/index.js";
import type { Needs } from "../needs.js";
import { type Forecast, forecastView, loadCurrentCycle, timezoneAt } from "./current-cycle.js";

export interface SeriesQuery extends PageRequest {
  readonly meter?: string;
  readonly from?: WrittenTime;
  readonly to?: WrittenTime;
  readonly bucket: BucketUnit;
  readonly groupBy?: readonly string[];
  readonly where?: Readonly<Record<string, string[]>>;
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
): Promise<UsageSeries> {
  const { meter, from, to, groupBy = [], where = {}, limit } = query;
  const [afterUs = -Infinity, afterKey = ""] = readCursor(query.cursor, cursorSchema) ?? [];
  const nowUs = runtime.clock.nowUs();
  return runtime.db.transaction(
    async (tx) => {
      const catalogs = await runtime.catalogs.load(tx);
      const { account, cycle } = await loadCurrentCycle(tx, catalogs, customer, nowUs);
      if (meter !== undefined && !catalogs.versions.some(({ catalog }) => catalog.meters.has(meter))) {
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

      const rows = new SeriesRows({ fromUs: Math.max(fromUs, afterUs), toUs, buckets, meter, groupBy, where });
      for (const period of await loadCycles(tx, customer, rows.request)) {
        if (rows.countWithin({ fromUs: afterUs + 1, toUs: period.startUs }) > limit) break;
        await addCycle(tx, catalogs, rows, period);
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

/** Those that overlap the span, in order. */
async function loadCycles(tx: Sql, customer: string, { fromUs, toUs }: Interval): Promise<Period[]> {
  const { count, endUs } = await builder(tx)
    .selectFrom("periods")
    .select([sql<number>`count(*)`.as("count"), sql<number | null>`max(end_at)`.as("endUs")])
    .where(sql<boolean>`book = 0 and not retired`)
    .where("customer", "=", customer)
    .where("end_at", ">", instant(fromUs))
    .where("start_at", "<", instant(toUs))
    .executeTakeFirstOrThrow();
  checkLimit("cycles", count);
  if (endUs === null) return [];
  const accounts = await loadAccounts(tx, new Map([[customer, fromUs]]), LIVE_BOOK, new Map([[customer, endUs]]));
  const periods = accounts.get(customer)?.periods ?? [];
  return periods.filter(({ retired, startUs }) => !retired && startUs < toUs).sort((a, b) => a.startUs - b.startUs);
}

function addCycle(tx: Sql, catalogs: CatalogHistory, rows: SeriesRows, period: Period): Promise<void> {
  const span = eventSpanOf(period);
  if (period.erased && hasUsageLines(period))
    throw erasedCycle(span.customer, period, "has no series. Ask for a later time");
  const pass: EventPass = async (visit, inOrder) => {
    if (period.lines.size > 0) await historyIn(tx).events.eachBillable(span, null, inOrder, visit);
  };
  const opening = openingOf((work) => work(tx), catalogs, period);
  return walkCycle(rows, period, termsOf(catalogs, period), pass, opening);
}
