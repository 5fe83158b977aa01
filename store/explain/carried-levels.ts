import { z } from "zod";
import { type Period, termsOf } from "../../domain/accounts/index.js";
import { addHeld, gaugesIn, gaugesOf } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import type { Fact } from "../../domain/facts/index.js";
import { formatDecimal, formatInstant, grouped, parseInstant } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { loadAccounts } from "../accounts/index.js";
import { storedLevels } from "../gauges/index.js";

const MAX_LISTED = 100;

export const carriedSchema = z.object({
  count: z.int(),
  levels: z
    .array(z.object({ id: z.string(), source: z.string(), time: z.string(), level: z.string() }))
    .describe(`The events that set them, up to ${MAX_LISTED}`),
});

export type Carried = z.output<typeof carriedSchema>;

/** For the first of these facts of each gauge's line that has no event: the levels that were set before the line began. */
export async function carriedLevels(
  tx: Sql,
  catalogs: CatalogHistory,
  facts: readonly Fact[],
): Promise<Map<Fact, Carried>> {
  const carried = new Map<Fact, Carried>();
  if (gaugesIn(catalogs.versions).size === 0) return carried;
  const uncaused = facts.filter(({ offset, meterId }) => offset === null && meterId !== null);
  for (const [periodId, own] of grouped(uncaused, (fact) => fact.periodId)) {
    const { externalCustomerId: customer, periodStart } = own[0] as Fact;
    const accounts = await loadAccounts(tx, new Map([[customer, parseInstant(periodStart) as number]]));
    const period = accounts.get(customer)?.periods.find(({ id, retired }) => id === periodId && !retired);
    const byLine = period ? await carriedInto(tx, catalogs, period) : undefined;
    for (const [lineId, [first]] of grouped(own, (fact) => fact.lineId)) {
      const found = byLine?.get(lineId ?? "");
      if (first && found) carried.set(first, found);
    }
  }
  return carried;
}

/** By line id. */
async function carriedInto(tx: Sql, catalogs: CatalogHistory, period: Period): Promise<Map<string, Carried>> {
  const terms = termsOf(catalogs, period);
  const gauges = gaugesOf(terms).map(({ key }) => key);
  const query = { customer: period.account.customer, gauges, fromUs: period.startUs, toUs: period.endUs };
  const byLine = new Map<string, Carried>();
  await storedLevels(tx).over(gauges.length > 0 ? [query] : [], (_, level) => {
    const { id, source, timeUs } = level.event;
    const lineIds = new Set<string>();
    addHeld(terms, level, { fromUs: timeUs, toUs: level.untilUs }, 1n, ({ run, groupKey }, part) => {
      const line = period.lines.get(run.keyOf(part, groupKey));
      if (line && timeUs < part.fromUs) lineIds.add(line.id);
      return undefined;
    });
    for (const lineId of lineIds) {
      const own = byLine.get(lineId) ?? { count: 0, levels: [] };
      byLine.set(lineId, own);
      if (own.count++ < MAX_LISTED)
        own.levels.push({ id, source, time: formatInstant(timeUs), level: formatDecimal(level.value) });
    }
  });
  return byLine;
}
