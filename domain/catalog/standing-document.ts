import type { JsonObject } from "../values/index.js";
import type { CatalogHistory } from "./catalog-history.js";
import type { CatalogVersion } from "./timeline.js";

/** These hold from the moment that a version is applied, whatever its date. */
const SETTINGS = ["invoicing", "seller", "webhooks", "alerts", "sources"];

/** The catalog as it stands while a version is in effect: with the settings that were applied last. */
export function standingDocument({ current }: CatalogHistory, priced: CatalogVersion): JsonObject {
  if (current === undefined || current === priced) return priced.catalog.document;
  return Object.fromEntries([
    ...Object.entries(priced.catalog.document).filter(([key]) => !SETTINGS.includes(key)),
    ...Object.entries(current.catalog.document).filter(([key]) => SETTINGS.includes(key)),
  ]);
}
