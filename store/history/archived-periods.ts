import type { UsageDay } from "../../domain/accounting/index.js";
import { decimal, formatDecimal, grouped } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { upsertRows } from "../../infra/db/rows.js";
import { archivedAmong, lacksRows, requireThawed } from "./archived.js";
import type { CustomerSpan } from "./events.js";
import type { RatedDayText, RevisedPeriod } from "./facts.js";
import type { History } from "./history.js";

/** What the reports read of a period's facts. It is kept, so that they thaw nothing. */
export interface PeriodDays {
  readonly costs: readonly (UsageDay & { periodId: string })[];
  readonly replayed: RatedDayText[];
}

interface KeptRow extends CustomerSpan {
  readonly id: string;
  readonly revision: number | null;
  readonly facts: number | null;
  readonly costs: (Omit<UsageDay, "cost"> & { cost: string })[];
  readonly replayed: RatedDayText[];
}

/** In a snapshot, while history has the periods' facts or their days are kept. The result stores them. */
export async function readPeriodDays(
  history: History,
  periods: readonly RevisedPeriod[],
): Promise<(tx: Sql) => Promise<void>> {
  const costs = grouped(await history.facts.costByDay(periods), ({ periodId }) => periodId);
  const counts = await countCaused(history, periods);
  const replayed = new Map<string, RatedDayText[]>();
  for (const { id, customer, revision } of periods)
    if (revision > 0) replayed.set(id, await history.facts.replayedDays(customer, id, revision));
  const costsOf = (id: string): KeptRow["costs"] =>
    (costs.get(id) ?? []).map(({ dayUs, meter, cost }) => ({ dayUs, meter, cost: formatDecimal(cost) }));
  return (tx) =>
    upsertRows(
      tx,
      "archived_periods",
      periods,
      { id: ["uuid", ({ id }) => id] },
      {
        revision: ["int", ({ revision }) => revision],
        facts: ["bigint", ({ id }) => counts.get(id) ?? 0],
        costs: ["json", ({ id }) => JSON.stringify(costsOf(id))],
        replayed: ["json", ({ id }) => JSON.stringify(replayed.get(id) ?? [])],
      },
    );
}

/** By id, for those of the periods whose facts history may lack. One that has changed since needs them thawed. */
export async function keptPeriodDays(
  tx: Sql,
  history: History,
  periods: readonly RevisedPeriod[],
): Promise<Map<string, PeriodDays>> {
  if (periods.length === 0) return new Map();
  const rows = await tx.query<KeptRow>(
    `select p.id, p.customer, start_at as "fromUs", end_at as "toUs", k.revision, k.facts, costs, replayed
     from unnest($1::uuid[]) given(id), lateral (select * from periods where book = 0 and id = given.id offset 0) p
     left join archived_periods k on k.id = p.id
     where exists (select from archived_months m where m.customer = p.customer and ${lacksRows("start_at", "end_at")})`,
    [periods.map(({ id }) => id)],
  );
  if (rows.length === 0) return new Map();
  const revisions = new Map(periods.map(({ id, revision }) => [id, revision]));
  const counts = await countCaused(history, rows);
  const changed = rows.filter(
    ({ id, revision, facts }) => revision !== revisions.get(id) || facts !== (counts.get(id) ?? 0),
  );
  requireThawed(await archivedAmong(tx, changed));
  return new Map(
    rows
      .filter((row) => !changed.includes(row))
      .map(({ id, costs, replayed }) => [
        id,
        { costs: costs.map((day) => ({ ...day, periodId: id, cost: decimal(day.cost) })), replayed },
      ]),
  );
}

/** By period id: how many facts its events have caused. */
async function countCaused(
  { totals }: History,
  periods: readonly Pick<RevisedPeriod, "id" | "customer">[],
): Promise<Map<string, number>> {
  const customers = [...new Set(periods.map(({ customer }) => customer))];
  const counts = new Map<string, number>();
  for (const { caused, facts, scope } of await totals.of({ customers, periodIds: periods.map(({ id }) => id) }))
    if (caused) counts.set(scope.periodId, (counts.get(scope.periodId) ?? 0) + facts);
  return counts;
}
