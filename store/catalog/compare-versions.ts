import {
  type Catalog,
  type CatalogChange,
  type CatalogHistory,
  type CatalogVersion,
  catalogChanges,
  compileCatalog,
  standingDocument,
} from "../../domain/catalog/index.js";
import { MeterlineError } from "../../domain/values/index.js";

export interface VersionChanges {
  /** Null where nothing was in force. */
  readonly from: number | null;
  readonly count: number;
  readonly changes: readonly CatalogChange[];
}

export const MAX_LISTED_CHANGES = 1000;

export function versionNumbered({ versions }: CatalogHistory, number: number): CatalogVersion {
  const found = versions.find(({ version }) => version === number);
  if (!found) throw new MeterlineError("notFound", `There is no catalog version ${number}`);
  return found;
}

export function versionInEffect(history: CatalogHistory, nowUs: number): CatalogVersion {
  const current = history.inEffect(nowUs);
  if (!current) throw new MeterlineError("notFound", "No catalog has been applied");
  return current;
}

/** By default from the version that was in force when `to` came. */
export function compareVersions(history: CatalogHistory, to: CatalogVersion, from?: number): VersionChanges {
  const earlier = from === undefined ? history.inForceBefore(to) : versionNumbered(history, from);
  return listed(earlier, catalogChanges(earlier?.catalog, to.catalog));
}

/** What applying the catalog now would change. */
export function compareEdit(history: CatalogHistory, edit: Catalog, nowUs: number): VersionChanges {
  const inEffect = history.inEffect(nowUs);
  const standing =
    inEffect && (inEffect === history.current ? inEffect.catalog : compileCatalog(standingDocument(history, inEffect)));
  return listed(inEffect, catalogChanges(standing, edit));
}

function listed(from: CatalogVersion | undefined, changes: readonly CatalogChange[]): VersionChanges {
  return { from: from?.version ?? null, count: changes.length, changes: changes.slice(0, MAX_LISTED_CHANGES) };
}
