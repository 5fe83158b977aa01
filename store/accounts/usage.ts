import { z } from "zod";
import { Journal, type Line, type Period, periodAt, termsOf } from "../../domain/accounts/index.js";
import { groupKeyOf, NO_GROUP, type Part, type Run } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import type { Group } from "../../domain/facts/index.js";
import { byLine, type LineTotal } from "../../domain/invoicing/index.js";
import { byKey, decimal, formatDecimal, formatInstant, grouped, LATEST_US, sumOf } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { loadTotals } from "../history/index.js";
import type { Needs } from "../needs.js";
import { loadAccounts } from "./account-rows.js";
import { noSuchCustomer } from "./customers.js";
import { LIVE_BOOK } from "./period-rows.js";

export interface ChargeUsage {
  readonly charge: string;
  readonly meter: string;
  readonly group: Group;
  /** Where a change of terms bounds the entry. */
  readonly from?: string;
  readonly to?: string;
  readonly quantity: string;
  readonly allowance: string | null;
  /** What earlier parts have taken of it, where they have. */
  readonly allowanceTaken?: string;
  readonly unlimited: boolean;
  readonly covered: string;
  readonly billable: string;
  readonly cost: string;
}

export interface PeriodUsage {
  readonly periodStart: string;
  readonly periodEnd: string;
  readonly plan: string | null;
  readonly subscriptionId: string | null;
  readonly currency: string;
  readonly charges: readonly ChargeUsage[];
  readonly cost: string;
}

/** The period that holds an instant, whether or not it has usage; or the opened periods that overlap a span. */
export type UsageSpan = { readonly atUs: number } | { readonly fromUs: number; readonly toUs: number };

/** By service period, oldest first, from the stored facts: late usage counts where it happened, not where it is billed. */
export function readUsage(
  runtime: Needs<"catalogs" | "clock" | "db">,
  customer: string,
  span: UsageSpan,
  { cursor, limit }: PageRequest,
): Promise<Page<PeriodUsage>> {
  const afterUs = readCursor(cursor, z.int()) ?? -Infinity;
  return runtime.db.transaction(
    async (tx) => {
      const catalogs = await runtime.catalogs.load(tx);
      const fromUs = "atUs" in span ? span.atUs : Math.max(span.fromUs, Math.min(afterUs, LATEST_US));
      // The first may be the last of the page before, and the one after the page tells that another follows.
      const untilUs = await endOfPeriods(tx, customer, fromUs, "atUs" in span ? 1 : limit + 2);
      const [needs, limits] = [new Map([[customer, fromUs]]), new Map([[customer, untilUs]])];
      const account = (await loadAccounts(tx, needs, LIVE_BOOK, limits)).get(customer);
      if (!account) throw noSuchCustomer(customer);
      const asked =
        "atUs" in span
          ? [periodAt(new Journal(catalogs, runtime.clock.nowUs()), account, span.atUs) ?? []].flat()
          : account.periods.filter(({ startUs, endUs }) => endUs > span.fromUs && startUs < span.toUs);
      const periods = asked.filter(({ retired, planId, startUs }) => !retired && planId !== null && startUs > afterUs);
      periods.sort((a, b) => a.startUs - b.startUs);
      const { data, next } = pageOf(periods, limit, ({ startUs }) => startUs);
      const ids = data.map(({ id }) => id);
      const totals = grouped(
        (await loadTotals(tx, [customer], ids)).get(customer) ?? [],
        ({ scope }) => scope.periodId,
      );
      return { data: data.map((period) => usageOf(catalogs, period, totals.get(period.id) ?? [])), next };
    },
    { snapshot: true },
  );
}

/** When the first `count` of the customer's cycles that end after this time have ended. */
async function endOfPeriods(tx: Sql, customer: string, afterUs: number, count: number): Promise<number> {
  const [row] = await tx.query<{ endUs: number | null }>(
    `select max(end_at) as "endUs" from (
       select end_at from periods where book = 0 and customer = $1 and end_at > $2 and not retired
       order by end_at limit $3) first`,
    [customer, formatInstant(afterUs), count],
  );
  return row?.endUs ?? afterUs;
}

function usageOf(catalogs: CatalogHistory, period: Period, totals: readonly LineTotal[]): PeriodUsage {
  const byId = byLine(totals);
  const lines = [...period.lines.values()].filter(({ kind, id }) => kind === "usage" && byId.has(id));
  const totalsByKey = new Map(lines.map(({ key, id }) => [key, byId.get(id) as LineTotal]));
  const byCharge = grouped(lines, ({ charge }) => charge);
  const runs = [...termsOf(catalogs, period).runs.values()].flat().filter(({ meter }) => meter !== undefined);
  const charges = runs.flatMap((run) => {
    if (period.erased && run.groupBy.length > 0) return erasedEntryOf(run, byCharge.get(run.name) ?? [], byId);
    const groups = new Map(byCharge.get(run.name)?.map(({ group }) => [groupKeyOf(group), group]));
    const used = [...groups]
      .sort(byKey)
      .flatMap(([, group]) => entriesOf(run, group, totalsByKey))
      .filter(({ quantity, cost }) => quantity !== "0" || cost !== "0");
    return used.length > 0 && run.groupBy.length > 0 ? used : entriesOf(run, NO_GROUP, totalsByKey);
  });
  return {
    periodStart: formatInstant(period.startUs),
    periodEnd: formatInstant(period.endUs),
    plan: period.planId,
    subscriptionId: period.subscriptionId,
    currency: period.currency,
    charges,
    cost: formatDecimal(sumOf(charges, ({ cost }) => decimal(cost))),
  };
}

/** All groups and parts in one. Each group had an allowance of its own. */
function erasedEntryOf(run: Run, lines: readonly Line[], totals: ReadonlyMap<string, LineTotal>): ChargeUsage {
  const own = lines.filter(({ part }) => part === null || (run.fromUs <= part.fromUs && part.fromUs < run.toUs));
  const total = (field: "quantity" | "covered" | "billable" | "cost"): string =>
    formatDecimal(sumOf(own, ({ id }) => totals.get(id)?.[field] ?? 0n));
  return {
    charge: run.name,
    meter: run.meter?.name as string,
    group: NO_GROUP,
    quantity: total("quantity"),
    allowance: null,
    unlimited: run.partsFor(NO_GROUP, "").every(({ charge }) => charge.spec.unlimited),
    covered: total("covered"),
    billable: total("billable"),
    cost: total("cost"),
  };
}

/** One for each part that a change of terms began. A group's dated prices share their other terms, and are added up. */
function entriesOf(run: Run, group: Group, totalsByKey: ReadonlyMap<string, LineTotal>): ChargeUsage[] {
  const groupKey = groupKeyOf(group);
  let cuts = 0;
  const rows = grouped(run.partsFor(group, groupKey), ({ cutUs }) => (cutUs === null ? cuts : ++cuts));
  const { sharing } = run.meter ?? {};
  let taken = 0n;
  return [...rows.values()].map((parts) => {
    const [{ fromUs, allowance, charge }, { toUs }] = [parts[0] as Part, parts.at(-1) as Part];
    const total = (field: "quantity" | "covered" | "billable" | "cost"): string =>
      formatDecimal(sumOf(parts, (part) => totalsByKey.get(run.keyOf(part, groupKey))?.[field] ?? 0n));
    const earlier = allowance === undefined || sharing === "level" ? 0n : taken;
    if (!charge.spec.unlimited) taken += decimal(total("covered"));
    if (sharing === "distinct" && charge.overage === "bill") taken += decimal(total("billable"));
    return {
      charge: run.name,
      meter: run.meter?.name as string,
      group,
      ...(parts.some(({ isCut }) => isCut) && { from: formatInstant(fromUs), to: formatInstant(toUs) }),
      quantity: total("quantity"),
      allowance: (allowance ?? charge.spec.allowance) === undefined ? null : formatDecimal(allowance ?? 0n),
      ...(earlier > 0n && { allowanceTaken: formatDecimal(earlier) }),
      unlimited: charge.spec.unlimited ?? false,
      covered: total("covered"),
      billable: total("billable"),
      cost: total("cost"),
    };
  });
}
