import { sql } from "kysely";
import { type BookedPeriod, isBought } from "../../domain/accounting/index.js";
import type { Account, Grant } from "../../domain/accounts/index.js";
import { type Decimal, grouped, type Interval, sumOf } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts } from "../accounts/index.js";
import { historyIn } from "../history/index.js";
import { buildDrafts } from "../invoicing/index.js";
import type { Needs } from "../needs.js";

/** Period id → grant id → what it has paid. */
export type Draws = Map<string, ReadonlyMap<string, Decimal>>;

const ACCOUNTS_PER_READ = 200;

export interface PeriodQuery {
  readonly customers: readonly string[];
  readonly window: Interval;
  readonly grants: readonly Grant[];
  /** Those that drafts have settled so far. */
  readonly draws: Draws;
}

/** Only bought credit is followed grant by grant. `keeps` leaves alone what is noted already. */
export function noteDraws(draws: Draws, { grants, periods }: Account, keeps = false): void {
  if (!grants.some(isBought)) return;
  for (const period of periods.filter(({ id }) => !(keeps && draws.has(id)))) {
    const all = [...period.lines.values()].flatMap((line) => line.draws);
    const byGrant = [...grouped(all, ({ grantId }) => grantId)];
    draws.set(period.id, new Map(byGrant.map(([id, own]) => [id, sumOf(own, ({ amount }) => amount)])));
  }
}

/** These customers' cycles. A draft settles credit as the close will, so its draws stand before the stored ones. */
export async function loadPeriods(
  runtime: Needs<"catalogs">,
  tx: Sql,
  { customers, window, grants, draws }: PeriodQuery,
): Promise<BookedPeriod[]> {
  const rows = await builder(tx)
    .selectFrom("periods")
    .select(["id", "customer", "currency", "revision", "start_at as fromUs", "end_at as toUs"])
    .select(sql<boolean>`closed_at is null and not retired`.as("isOpen"))
    .where(sql<boolean>`book = 0 and kind = 'cycle'`)
    .where("customer", "=", anyOf(customers))
    .orderBy(sql`customer, start_at, id`)
    .execute();
  const buyers = [...new Set(grants.filter(isBought).map(({ customer }) => customer))];
  for (let start = 0; start < buyers.length; start += ACCOUNTS_PER_READ) {
    const some = new Map(buyers.slice(start, start + ACCOUNTS_PER_READ).map((customer) => [customer, 0]));
    const unsettled = rows.filter(({ id, customer, isOpen }) => isOpen && some.has(customer) && !draws.has(id));
    await buildDrafts(runtime, tx, unsettled, { onPosted: (account) => noteDraws(draws, account) });
    for (const account of (await loadAccounts(tx, some)).values()) noteDraws(draws, account, true);
  }
  const inWindow = rows.filter(({ fromUs, toUs }) => fromUs < window.toUs && window.fromUs < toUs);
  const days = grouped(await historyIn(tx).facts.costByDay(inWindow), ({ periodId }) => periodId);
  const meters = (await runtime.catalogs.load(tx)).current?.catalog.meters ?? [];
  const gauges = new Set([...meters].flatMap(([name, { spec }]) => (spec.aggregation === "timeWeighted" ? name : [])));
  return rows.map((row) => ({ ...row, gauges, days: days.get(row.id) ?? [], draws: draws.get(row.id) ?? new Map() }));
}
