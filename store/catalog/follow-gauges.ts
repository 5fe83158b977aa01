import { sql } from "kysely";
import { type Gauge, gaugesIn } from "../../domain/billing/index.js";
import type { CatalogHistory, CatalogVersion } from "../../domain/catalog/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { holdersFrom } from "../gauges/index.js";
import { queueJob } from "../replay/index.js";

/**
 * Under `lockCatalog`, once a version is added. Its default plan may bill the levels that customers hold, and a gauge
 * that it defines anew takes its levels from the events that came before it, by a replay.
 */
export async function followGauges(
  tx: Sql,
  before: CatalogHistory,
  after: CatalogHistory,
  nowUs: number,
): Promise<void> {
  const known = new Set(appliedGauges(before).map(({ key }) => key));
  const gauges = appliedGauges(after);
  if (gauges.length === 0) return;
  const { version, effectiveUs } = after.current as CatalogVersion;
  await builder(tx)
    .updateTable("accounts")
    .set("opens_at", sql`least(opens_at, ${instant(effectiveUs)})`)
    .where("customer", "in", holdersFrom(tx, effectiveUs as number))
    .execute();

  const types = new Set(gauges.filter(({ key }) => !known.has(key)).map(({ meter }) => meter.spec.event));
  for (const eventCode of types) {
    if (!(await mayHaveEvents(tx, before, eventCode))) continue;
    await queueJob(tx, { eventCode, reason: `Levels for the gauges of catalog version ${version}` }, null, nowUs);
  }
}

function appliedGauges({ versions }: CatalogHistory): Gauge[] {
  return [...gaugesIn(versions.filter(({ effectiveUs }) => effectiveUs !== null)).values()].flat();
}

/** A rated event has no verdict, but then some version has a meter for its type. */
async function mayHaveEvents(tx: Sql, { versions }: CatalogHistory, type: string): Promise<boolean> {
  if (versions.some(({ catalog }) => catalog.metersByEvent.has(type))) return true;
  const unrated = builder(tx).selectFrom("unrated_times").where("type", "=", type);
  return (await unrated.select("code").limit(1).executeTakeFirst()) !== undefined;
}
