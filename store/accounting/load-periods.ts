import { sql } from "kysely";
import { type BookedDraw, type BookedPeriod, isFollowed } from "../../domain/accounting/index.js";
import type { Account, Grant } from "../../domain/accounts/index.js";
import { grouped, type Interval, sumOf } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts } from "../accounts/index.js";
import { historyIn } from "../history/index.js";
import { buildDrafts } from "../invoicing/index.js";
import type { Needs } from "../needs.js";

/** By period id. */
export type Draws = Map<string, readonly BookedDraw[]>;

const ACCOUNTS_PER_READ = 200;

export interface PeriodQuery {
  readonly customers: readonly string[];
  readonly window: Interval;
  readonly grants: readonly Grant[];
  /** Those that drafts have settled so far. */
  readonly draws: Draws;
}

/** `keeps` leaves alone what is noted already. */
export function noteDraws(draws: Draws, { grants, periods }: Account, keeps = false): void {
  if (!grants.some(isFollowed)) return;
  for (const period of periods.filter(({ id }) => !(keeps && draws.has(id)))) {
    const all = [...period.lines.values()].flatMap(({ meter, draws: own }) => own.map((draw) => ({ ...draw, meter })));
    const alike = [...grouped(all, ({ grantId, meter }) => `${grantId}\0${meter}`).values()];
    draws.set(
      period.id,
      alike.map((own) => ({ ...(own[0] as BookedDraw), amount: sumOf(own, ({ amount }) => amount) })),
    );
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
  const holders = [...new Set(grants.filter(isFollowed).map(({ customer }) => customer))];
  for (let start = 0; start < holders.length; start += ACCOUNTS_PER_READ) {
    const some = new Map(holders.slice(start, start + ACCOUNTS_PER_READ).map((customer) => [customer, 0]));
    const unsettled = rows.filter(({ id, customer, isOpen }) => isOpen && some.has(customer) && !draws.has(id));
    await buildDrafts(runtime, tx, unsettled, { onPosted: (account) => noteDraws(draws, account) });
    for (const account of (await loadAccounts(tx, some)).values()) noteDraws(draws, account, true);
  }
  const inWindow = rows.filter(({ fromUs, toUs }) => fromUs < window.toUs && window.fromUs < toUs);
  const days = grouped(await historyIn(tx).facts.costByDay(inWindow), ({ periodId }) => periodId);
  const meters = (await runtime.catalogs.load(tx)).current?.catalog.meters ?? [];
  const gauges = new Set([...meters].flatMap(([name, { spec }]) => (spec.aggregation === "timeWeighted" ? name : [])));
  return rows.map((row) => ({ ...row, gauges, days: days.get(row.id) ?? [], draws: draws.get(row.id) ?? [] }));
}
