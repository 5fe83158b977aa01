import { sql } from "kysely";
import { hasUsageLines, type Period } from "../../domain/accounts/index.js";
import { CycleMargin, type MarginQuery, MarginReport, type MarginRow } from "../../domain/margin/index.js";
import { DAY_US, grouped } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { LIVE_BOOK, loadAccounts } from "../accounts/index.js";
import { eventsOfPeriods, readProgress } from "../history/index.js";
import type { Needs } from "../needs.js";

const PERIODS_PER_READ = 250;

type Query = MarginQuery & { readonly customer?: string };

export interface Margins {
  readonly data: MarginRow[];
  /** They are left out, since costs go by group. */
  readonly erasedCycles?: number;
}

/** From the periods' counters. Events are read only for a cycle that the query or a change of cost cuts. */
export async function readMargin(runtime: Needs<"catalogs" | "db">, query: Query): Promise<Margins> {
  const { db } = runtime;
  let erasedCycles = 0;
  const report = new MarginReport(await runtime.catalogs.load(db), query);
  for (let last: Period | undefined; ; ) {
    const { periods, catalogs, lanes } = await db.transaction(
      async (tx) => ({
        periods: await periodsAfter(tx, query, last),
        catalogs: await runtime.catalogs.load(tx),
        lanes: await readProgress(tx),
      }),
      { snapshot: true },
    );
    const placed = periods.flatMap((period) => {
      const placement = report.place(period);
      if (placement && period.erased && hasUsageLines(period)) {
        erasedCycles += 1;
        return [];
      }
      return placement ? { period, placement, margin: new CycleMargin(catalogs, period, placement.cuts) } : [];
    });
    const cut = placed.filter(({ margin }) => margin.needsEvents).map(({ period }) => period);
    const horizon = lanes.map(({ rated }) => rated);
    const events = await eventsOfPeriods(db, catalogs, cut, horizon);
    for (const { period, placement, margin } of placed) await margin.each(events.get(period), placement.add);
    last = periods[PERIODS_PER_READ - 1];
    if (last === undefined) return { data: report.rows(), ...(erasedCycles > 0 && { erasedCycles }) };
  }
}

/** By customer, then end. A day more on each side covers every time zone. */
async function periodsAfter(tx: Sql, { customer, from, to }: Query, last: Period | undefined): Promise<Period[]> {
  let listed = builder(tx)
    .selectFrom("periods")
    .select(["id", "customer", "start_at as startUs", "end_at as endUs"])
    .where("book", "=", sql.lit(LIVE_BOOK))
    .where("retired", "=", sql.lit(false));
  if (customer !== undefined) listed = listed.where("customer", "=", customer);
  if (from) listed = listed.where("end_at", ">", instant(from.us - DAY_US));
  if (to) listed = listed.where("start_at", "<", instant(to.us + DAY_US));
  if (last) {
    const place = sql`(${last.account.customer}, ${sql.lit(LIVE_BOOK)}, ${instant(last.endUs)})`;
    listed = listed.where(sql<boolean>`(customer, book, end_at) > ${place}`);
  }
  const rows = await listed.orderBy(sql`customer, book, end_at`).limit(PERIODS_PER_READ).execute();
  const byCustomer = [...grouped(rows, (row) => row.customer)];
  const needs = new Map(byCustomer.map(([name, own]) => [name, own[0]?.startUs ?? 0]));
  const limits = new Map(byCustomer.map(([name, own]) => [name, own.at(-1)?.endUs ?? 0]));
  const accounts = await loadAccounts(tx, needs, LIVE_BOOK, limits);
  const periods = new Map([...accounts.values()].flatMap((account) => account.periods.map((own) => [own.id, own])));
  return rows.map(({ id }) => periods.get(id) as Period);
}
