import type { Catalog } from "../domain/catalog/catalog.js";
import type { CatalogHistory } from "../domain/catalog/catalog-history.js";
import { subscriptionsIn } from "../domain/periods/subscription.js";
import { digest } from "../domain/values/derived-id.js";
import type { Sql } from "../infra/db/database.js";
import { upsertRows } from "../infra/db/rows.js";
import type { Runtime } from "./runtime.js";
import { putSubscriptions } from "./subscriptions.js";

/**
 * Imports the catalog's subscriptions that are new or were edited since their last import. The others are left alone,
 * so applying a file again does not undo a cancellation made through the API.
 */
export async function importSubscriptions(
  runtime: Runtime,
  tx: Sql,
  catalogs: CatalogHistory,
  catalog: Catalog,
): Promise<{ imported: number; replayJobIds: string[] }> {
  const listed = subscriptionsIn(catalog, runtime.environment.key, runtime.clock.nowUs()).map((entry) => {
    return { ...entry, digest: digest(JSON.stringify({ ...entry.subscription, createdUs: 0 })) };
  });
  const rows = await tx.query<{ digest: string }>("select digest from imported_subscriptions");
  const known = new Set(rows.map((row) => row.digest));
  const changes = listed.filter((entry) => !known.has(entry.digest));
  if (changes.length === 0) return { imported: 0, replayJobIds: [] };
  await upsertRows(
    tx,
    "imported_subscriptions",
    changes,
    { id: ["uuid", (entry) => entry.subscription.id] },
    { digest: ["text", (entry) => entry.digest] },
  );
  const results = await putSubscriptions(runtime, tx, changes, catalogs);
  return { imported: changes.length, replayJobIds: results.flatMap(({ replayJobId }) => replayJobId ?? []) };
}
