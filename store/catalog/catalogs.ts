import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import {
  type Catalog,
  CatalogHistory,
  type CatalogVersion,
  checkWebhooks,
  isScheduledAfter,
  standingDocument,
} from "../../domain/catalog/index.js";
import { strandedBy } from "../../domain/cycles/index.js";
import { InvalidDocument, type Problem } from "../../domain/documents/index.js";
import { withCustomers } from "../../domain/events/index.js";
import { formatInstant, formatOptionalInstant, type JsonObject, MeterlineError } from "../../domain/values/index.js";
import { builder, instant, json } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { loadSubscriptions } from "../accounts/index.js";
import { customerNames } from "../events/index.js";
import type { Needs } from "../needs.js";
import { replayEarlyEvents } from "./early-events.js";
import { followGauges } from "./follow-gauges.js";
import { importSubscriptions } from "./import-subscriptions.js";

export interface AppliedCatalog {
  readonly version: number;
  /** False when the catalog equals the version that is in effect at its date. */
  readonly changed: boolean;
  /** It applies to periods that start at or after this; null is the beginning of time. */
  readonly effectiveAt: string | null;
  /** The versions whose date is still to come. */
  readonly scheduled: readonly { readonly version: number; readonly effectiveAt: string }[];
  /** The open periods that stay on an older version until a replay reprices them: how many, and the first few. */
  readonly keptPeriods: { readonly count: number; readonly first: readonly KeptPeriod[] };
  /** Those that were new or different, and the replays that the backdated ones need. */
  readonly subscriptions: { readonly imported: number; readonly replayJobIds: readonly string[] };
}

export interface KeptPeriod {
  readonly customer: string;
  readonly periodStart: string;
  readonly catalogVersion: number;
}

/** The last that was applied, for its settings. */
export async function currentCatalog({ catalogs, db }: Needs<"catalogs" | "db">): Promise<CatalogVersion | undefined> {
  return (await catalogs.load(db)).current;
}

/**
 * Adds a version unless it would change nothing, and imports the catalog's subscriptions. All of it or none. With
 * `effectiveUs`, its meters and prices count as if it were applied then. With `base`, it replaces no other version.
 */
export function applyCatalog(
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
  catalog: Catalog,
  effectiveUs?: number,
  base?: number,
): Promise<AppliedCatalog> {
  return runtime.db.transaction((tx) => applyCatalogIn(runtime, tx, catalog, effectiveUs, base));
}

export async function applyCatalogIn(
  runtime: Needs<"catalogs" | "clock" | "config" | "environment">,
  tx: Sql,
  given: Catalog,
  datedUs?: number,
  base?: number,
): Promise<AppliedCatalog> {
  const before = await lockCatalog(runtime, tx);
  const catalog = withCustomers(given, await customerNames(tx));
  const nowUs = runtime.clock.nowUs();
  const timeUs = datedUs ?? nowUs;
  const standing = datedUs === undefined ? before.inEffect(nowUs) : before.at(datedUs);
  const changed =
    standing === undefined ||
    isScheduledAfter(standing, timeUs) ||
    !isDeepStrictEqual(standingDocument(before, standing), versionedPart(catalog));
  let history = before;
  if (changed) {
    if (base !== undefined) checkBase(before, base);
    const rated = await hasRated(tx);
    if (datedUs !== undefined) await checkEffective(tx, before, datedUs, nowUs);
    await checkApplicable(tx, before, catalog, rated, datedUs);
    if (!rated) await forgetEmptyPeriods(tx);
    history = await addVersion(runtime, tx, before, catalog, datedUs ?? (rated ? nowUs : 0));
    if (rated) await replayEarlyEvents(tx, before, history, nowUs);
    await followGauges(tx, before, history, nowUs);
  }
  const { version, effectiveUs } = (changed ? history.current : standing) as CatalogVersion;
  const subscriptions = await importSubscriptions(runtime, tx, history, catalog);
  return {
    version,
    changed,
    effectiveAt: formatOptionalInstant(effectiveUs || null),
    scheduled: history
      .scheduled(nowUs)
      .map((entry) => ({ version: entry.version, effectiveAt: formatInstant(entry.effectiveUs as number) })),
    keptPeriods: await keptPeriods(tx, version, effectiveUs ?? 0),
    subscriptions,
  };
}

function checkBase({ current }: CatalogHistory, base: number): void {
  if (base === (current?.version ?? 0)) return;
  const last = current ? `Version ${current.version} is the last that was applied` : "No catalog has been applied";
  throw new MeterlineError(
    "catalogConflict",
    `${last}, and this edit was made on ${base === 0 ? "none" : `version ${base}`}. Nothing has changed`,
  );
}

/** Waits for every batch in hand and holds back the next, so that nothing is rated while the history changes. */
export async function lockCatalog(runtime: Needs<"catalogs">, tx: Sql): Promise<CatalogHistory> {
  await tx.query("lock table lanes in exclusive mode");
  return runtime.catalogs.load(tx);
}

/** Under `lockCatalog`. With a null `effectiveUs` the version is only there to be tried by a replay. */
export async function addVersion(
  { clock }: Needs<"clock">,
  tx: Sql,
  history: CatalogHistory,
  catalog: Catalog,
  effectiveUs: number | null,
): Promise<CatalogHistory> {
  const version = history.versions.length + 1;
  const document = versionedPart(catalog);
  const createdUs = clock.nowUs();
  const row = {
    version,
    document: json(document),
    created_at: instant(createdUs),
    effective_at: instant(effectiveUs),
  };
  await builder(tx).insertInto("catalog_versions").values(row).execute();
  const entry = { version, effectiveUs, createdUs, catalog: { ...catalog, document } };
  return new CatalogHistory([...history.versions, entry], history.repricings);
}

export function versionedPart({ document: { subscriptions: _, ...rest } }: Catalog): JsonObject {
  return rest;
}

/** Whether anything is billed: usage, or an item on some invoice. */
export async function hasRated(tx: Sql): Promise<boolean> {
  const [billed] = await tx.query<{ any: boolean }>(
    "select exists (select from lanes where last_sequence > 0) or exists (select from items) as any",
  );
  return billed?.any ?? false;
}

/** A date in the past may not reach behind a version that has taken effect, or into a cycle that is closed. */
async function checkEffective(tx: Sql, history: CatalogHistory, datedUs: number, nowUs: number): Promise<void> {
  if (datedUs >= nowUs) return;
  const refuse = (why: string): never => {
    throw new MeterlineError("invalidRequest", `effective: ${why}. Give a later time, or reprice with a replay`);
  };
  const { version, effectiveUs } = history.at(nowUs) ?? {};
  if (effectiveUs && datedUs < effectiveUs) refuse(`version ${version} took effect at ${formatInstant(effectiveUs)}`);
  if (datedUs === 0 && (await hasRated(tx))) refuse("usage is rated already");
  const closed = await builder(tx)
    .selectFrom("periods")
    .select(["customer", "end_at"])
    .where(sql<boolean>`book = 0 and closed_at is not null and end_at > ${instant(datedUs)}`)
    .orderBy("end_at", "desc")
    .limit(1)
    .executeTakeFirst();
  if (closed) refuse(`a cycle of ${closed.customer} is closed up to ${formatInstant(closed.end_at)}`);
}

/** Throws where the catalog would strand a running subscription, or change what a period is under another version. */
export async function checkApplicable(
  tx: Sql,
  history: CatalogHistory,
  catalog: Catalog,
  rated: boolean,
  datedUs?: number,
): Promise<void> {
  const { nowUs } = await builder(tx).selectNoFrom(sql<number>`now()`.as("nowUs")).executeTakeFirstOrThrow();
  const untilUs = history.scheduled(datedUs ?? nowUs)[0]?.effectiveUs ?? Infinity;
  const standsAlone = !rated && datedUs === undefined && untilUs === Infinity;
  const problems: Problem[] = standsAlone ? [] : [...history.checkSuccessor(catalog)];
  problems.push(...checkWebhooks(catalog.spec.webhooks));
  const subscribers = await builder(tx).selectFrom("subscriptions").select("customer").distinct().execute();
  // While nothing is rated, the file's own subscriptions may replace the stored ones together with their plans.
  const replaced = new Set(standsAlone ? catalog.spec.subscriptions.map(({ customer }) => customer) : []);
  const kept = subscribers.map(({ customer }) => customer).filter((customer) => !replaced.has(customer));
  const stored = (await loadSubscriptions(tx, kept)).filter(({ subscription }) => subscription.startUs < untilUs);
  const fromUs = Math.max(nowUs, datedUs ?? 0);
  problems.push(...strandedBy(catalog, stored, fromUs, history.inEffect(fromUs)?.catalog));
  if (problems.length > 0) throw new InvalidDocument("invalidCatalog", problems);
}

/** While nothing is rated, a period holds nothing, and the invoicer opens it again under the new version. */
export async function forgetEmptyPeriods(tx: Sql): Promise<void> {
  const db = builder(tx);
  await db.deleteFrom("periods").where("book", "=", sql.lit(0)).execute();
  await db.deleteFrom("grants").where("period_id", "is not", null).execute();
  const starts = db.selectFrom("subscriptions").select((eb) => ["customer", eb.fn.min("start_at").as("start_at")]);
  await db
    .updateTable("accounts as a")
    .from(starts.groupBy("customer").as("s"))
    .set((eb) => ({ opens_at: eb.ref("s.start_at") }))
    .whereRef("s.customer", "=", "a.customer")
    .execute();
}

async function keptPeriods(tx: Sql, version: number, effectiveUs: number): Promise<AppliedCatalog["keptPeriods"]> {
  const rows = await builder(tx)
    .selectFrom("periods")
    .select(["customer", "start_at", "catalog_version", sql<number>`count(*) over ()`.as("count")])
    .where(sql<boolean>`book = 0 and closed_at is null and not retired`)
    .where("catalog_version", "<>", version)
    .where("start_at", "<", instant(effectiveUs))
    .orderBy("customer")
    .orderBy("start_at")
    .limit(10)
    .execute();
  const first = rows.map((row) => ({
    customer: row.customer,
    periodStart: formatInstant(row.start_at),
    catalogVersion: row.catalog_version,
  }));
  return { count: rows[0]?.count ?? 0, first };
}
