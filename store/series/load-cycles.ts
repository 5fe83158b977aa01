import { sql } from "kysely";
import type { Period } from "../../domain/accounts/index.js";
import { checkLimit, SERIES_LIMITS } from "../../domain/series/index.js";
import { grouped, type Interval } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { LIVE_BOOK, loadAccounts } from "../accounts/index.js";

type CycleRef = Pick<Period, "id" | "startUs" | "endUs"> & { readonly customer: string };

/** The customer's own that overlap the span, and those that it pays for. */
export async function loadCyclesIn(
  tx: Sql,
  customer: string,
  { fromUs, toUs }: Interval,
  withMembers: boolean,
): Promise<Period[]> {
  const own = sql<boolean>`customer = ${customer}`;
  const refs = await builder(tx)
    .selectFrom("periods")
    .select(["id", "customer", "start_at as startUs", "end_at as endUs"])
    .where(sql<boolean>`book = 0 and not retired`)
    .where(withMembers ? sql<boolean>`(${own} or (payer = ${customer} and kind = 'cycle'))` : own)
    .where("end_at", ">", instant(fromUs))
    .where("start_at", "<", instant(toUs))
    .limit(SERIES_LIMITS.cycles + 1)
    .execute();
  checkLimit("cycles", refs.length);
  return loadCycles(tx, refs);
}

/** A customer at a time, and each one's in order. */
export async function loadCycles(tx: Sql, refs: readonly CycleRef[]): Promise<Period[]> {
  const byCustomer = [...grouped(refs, ({ customer }) => customer)];
  const from = new Map(byCustomer.map(([name, own]) => [name, Math.max(0, Math.min(...own.map((c) => c.startUs)))]));
  const until = new Map(byCustomer.map(([name, own]) => [name, Math.max(...own.map((c) => c.endUs))]));
  const ids = new Set(refs.map(({ id }) => id));
  return [...(await loadAccounts(tx, from, LIVE_BOOK, until)).values()].flatMap(({ periods }) =>
    periods.filter(({ id, retired }) => ids.has(id) && !retired).sort((a, b) => a.startUs - b.startUs),
  );
}
