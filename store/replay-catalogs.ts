import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../domain/catalog/catalog.js";
import { addVersion, checkApplicable, hasRated, lockCatalog } from "./catalogs.js";
import type { Runtime } from "./runtime.js";

/** Stores a catalog as a version that only replays can use, unless it is the current one or was just tried. */
export function tryCatalog(runtime: Runtime, catalog: Catalog): Promise<number> {
  const { subscriptions: _, ...document } = catalog.document;
  return runtime.db.transaction(async (tx) => {
    const history = await lockCatalog(runtime, tx);
    const known = [history.current, history.versions.at(-1)].find((entry) =>
      isDeepStrictEqual(entry?.catalog.document, document),
    );
    if (known) return known.version;
    await checkApplicable(tx, history, catalog, await hasRated(tx));
    return (await addVersion(runtime, tx, history, catalog, null)).versions.length;
  });
}
