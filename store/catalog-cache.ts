import { compileCatalog } from "../domain/catalog/catalog.js";
import { CatalogHistory } from "../domain/catalog/catalog-history.js";
import type { Json } from "../domain/values/json.js";
import type { Sql } from "../infra/db/database.js";

interface VersionRow {
  readonly version: number;
  readonly effective_at: number | null;
  readonly document: Json;
}

/** Versions never change, so each is compiled once. */
export class CatalogCache {
  #history = new CatalogHistory([]);

  /** After a database restore, a version's number may be given to another catalog. */
  forget(): void {
    this.#history = new CatalogHistory([]);
  }

  /**
   * The same object for as long as no version is added. A transaction that has added one must not call this: the
   * cache would outlive its rollback.
   */
  async load(sql: Sql): Promise<CatalogHistory> {
    const known = this.#history;
    const newest = known.versions.at(-1)?.version ?? 0;
    const rows = await sql.query<VersionRow>(
      "select version, effective_at, document from catalog_versions where version > $1 order by version",
      [newest],
    );
    if (rows.length === 0) return known;
    const added = rows.map((row) => ({
      version: row.version,
      effectiveUs: row.effective_at,
      catalog: compileCatalog(row.document),
    }));
    const history = new CatalogHistory([...known.versions, ...added]);
    if (history.versions.length > this.#history.versions.length) this.#history = history;
    return this.#history;
  }
}
