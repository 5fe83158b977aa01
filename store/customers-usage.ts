import { z } from "zod";
import { Journal } from "../domain/accounts/journal.js";
import { groupKeyOf } from "../domain/accounts/line.js";
import type { Period } from "../domain/accounts/period.js";
import { termsOf } from "../domain/accounts/terms.js";
import type { CatalogHistory } from "../domain/catalog/catalog-history.js";
import type { Group } from "../domain/facts/fact.js";
import { addTotal, groupTotals, type LineTotal } from "../domain/invoicing/line-total.js";
import { periodAt } from "../domain/periods/period-at.js";
import { allowanceOf } from "../domain/quota/apply-quota.js";
import { formatDecimal } from "../domain/values/decimal.js";
import { formatInstant } from "../domain/values/instant.js";
import { loadAccounts } from "./account-rows.js";
import { noSuchCustomer } from "./customers.js";
import { loadTotals } from "./fact-totals.js";
import { type Page, type PageRequest, pageOf, readCursor } from "./page.js";
import type { Runtime } from "./runtime.js";

export interface ChargeUsage {
  readonly charge: string;
  readonly meter: string;
  readonly group: Group;
  readonly quantity: string;
  readonly allowance: string | null;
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

const NO_USAGE = { quantity: 0n, covered: 0n, billable: 0n, cost: 0n };

/** By service period, oldest first, from the stored facts: late usage counts where it happened, not where it is billed. */
export function readUsage(
  runtime: Runtime,
  customer: string,
  span: UsageSpan,
  { cursor, limit }: PageRequest,
): Promise<Page<PeriodUsage>> {
  const afterUs = readCursor(cursor, z.int()) ?? -Infinity;
  return runtime.db.transaction(
    async (tx) => {
      const catalogs = await runtime.catalogs.load(tx);
      const fromUs = "atUs" in span ? span.atUs : span.fromUs;
      const account = (await loadAccounts(tx, new Map([[customer, fromUs]]))).get(customer);
      if (!account) throw noSuchCustomer(customer);
      const asked =
        "atUs" in span
          ? [periodAt(new Journal(catalogs, runtime.clock.nowUs()), account, span.atUs) ?? []].flat()
          : account.periods.filter(({ startUs, endUs }) => endUs > span.fromUs && startUs < span.toUs);
      const periods = asked.filter(({ retired, planId, startUs }) => !retired && planId !== null && startUs > afterUs);
      periods.sort((a, b) => a.startUs - b.startUs);
      const { data, next } = pageOf(periods, limit, ({ startUs }) => startUs);
      const ids = data.map(({ id }) => id);
      const totals = groupTotals((await loadTotals(tx, [customer], ids)).get(customer) ?? [], "periodId");
      return { data: data.map((period) => usageOf(catalogs, period, totals.get(period.id) ?? [])), next };
    },
    { snapshot: true },
  );
}

function usageOf(catalogs: CatalogHistory, period: Period, totals: readonly LineTotal[]): PeriodUsage {
  const charges: ChargeUsage[] = [];
  let periodCost = 0n;
  for (const charge of termsOf(catalogs, period).plan.charges.values()) {
    if (!charge.enabled || charge.meter === undefined) continue;
    const allowance = allowanceOf(period, charge);
    const groups = groupsOf(charge.name, totals);
    for (const { group, quantity, covered, billable, cost } of groups.length > 0
      ? groups
      : [{ group: {}, ...NO_USAGE }]) {
      periodCost += cost;
      charges.push({
        charge: charge.name,
        meter: charge.meter.name,
        group,
        quantity: formatDecimal(quantity),
        allowance: allowance === undefined ? null : formatDecimal(allowance),
        unlimited: charge.spec.unlimited ?? false,
        covered: formatDecimal(covered),
        billable: formatDecimal(billable),
        cost: formatDecimal(cost),
      });
    }
  }
  return {
    periodStart: formatInstant(period.startUs),
    periodEnd: formatInstant(period.endUs),
    plan: period.planId,
    subscriptionId: period.subscriptionId,
    currency: period.currency,
    charges,
    cost: formatDecimal(periodCost),
  };
}

/** A group's dated prices share one allowance, so they are added up. Groups that come to nothing are left out. */
function groupsOf(charge: string, totals: readonly LineTotal[]): (LineTotal & { readonly group: Group })[] {
  const byGroup = new Map<string, LineTotal>();
  for (const total of totals) {
    const { scope } = total;
    if (scope.lineKind === "usage" && scope.charge === charge) addTotal(byGroup, groupKeyOf(scope.group), total);
  }
  return [...byGroup]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, total]) => ({ ...total, group: total.scope.group }))
    .filter(({ quantity, cost }) => quantity !== 0n || cost !== 0n);
}
