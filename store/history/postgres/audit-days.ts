import { DAY_US, decimal } from "../../../domain/values/index.js";
import { forEachRow } from "../../../infra/db/cursor.js";
import type { Sql } from "../../../infra/db/database.js";
import type { AuditScope, DifferingDay } from "../audit.js";
import { windowOf } from "./audit-conditions.js";
import { timeIn } from "./block-conditions.js";

export const DAILY_KEY = "day, lane, currency, meter, plan, catalog_version, charge, caused";
export const DAILY_FIGURES = ["facts", "quantity", "cost"] as const;

type Figure = (typeof DAILY_FIGURES)[number];

interface Row extends Record<Figure | `kept_${Figure}`, string> {
  readonly day: number;
  readonly lane: number;
  readonly currency: string;
  readonly meter: string;
}

const [FROM, TO] = ["$1::text::timestamptz", "$2::text::timestamptz"];

/** A `select` of `DAILY_KEY` and `DAILY_FIGURES` between the two `daysOf`, with those as its first parameters. */
export interface FoundDays {
  readonly sql: string;
  readonly params: readonly unknown[];
}

export function daysInBlocks(scope: AuditScope): FoundDays {
  const sql = `select date_trunc('day', event_time, 'UTC') as day, lane::int, currency, coalesce(meter_id, '') as meter,
      coalesce(plan_id, '') as plan, catalog_version, coalesce(charge_id, '') as charge, event_code is not null as caused,
      count(*) as facts, sum(sign * transformed_quantity) as quantity, sum(sign * total_cost) as cost
    from stored_facts where ${timeIn(FROM, TO)} group by 1, 2, 3, 4, 5, 6, 7, 8`;
  return { sql, params: daysOf(scope) };
}

/** The rows of `daily_totals` that differ from what was found. Its own figures are `kept_`. */
export function differingDays(found: FoundDays): string {
  return `select ${DAILY_KEY},
         ${DAILY_FIGURES.map((name) => `coalesce(f.${name}, 0)::numeric as ${name}, coalesce(d.${name}, 0)::numeric as kept_${name}`)}
  from (${found.sql}) f
  full join (select * from daily_totals where day >= ${FROM} and day < ${TO}) d using (${DAILY_KEY})
  where ${DAILY_FIGURES.map((name) => `coalesce(f.${name}, 0) <> coalesce(d.${name}, 0)`).join(" or ")}
  order by 1, 2, 3, 4`;
}

/** The whole days that the scope touches. */
export function daysOf({ from = 0, to }: AuditScope): [from: string, to: string] {
  return windowOf({ from: Math.floor(from / DAY_US) * DAY_US, to: to && Math.ceil(to / DAY_US) * DAY_US });
}

export function eachDifferingDay(tx: Sql, found: FoundDays, visit: (day: DifferingDay) => void): Promise<void> {
  return forEachRow<Row>(tx, "differing_days", differingDays(found), found.params, (row) => {
    const { day, lane, currency, meter } = row;
    const figures = DAILY_FIGURES.map((name) => ({
      name,
      found: decimal(row[name]),
      kept: decimal(row[`kept_${name}`]),
    }));
    visit({ dayUs: day, lane, currency, meter, figures });
  });
}
