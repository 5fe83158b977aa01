import type { CatalogHistory } from "../../domain/catalog/index.js";
import { InvalidDocument } from "../../domain/documents/index.js";
import type { Billing } from "../../domain/parties/index.js";

/** A tax that the customer has already may stay, though the catalog has dropped it. */
export function checkTaxes({ taxes = [] }: Billing, before: Billing, catalogs: CatalogHistory, nowUs: number): void {
  const listed = [catalogs.current, catalogs.inEffect(nowUs)].flatMap((version) =>
    Object.keys(version?.catalog.spec.taxes ?? {}),
  );
  const known = new Set([...listed, ...(before.taxes ?? [])]);
  const problems = taxes.flatMap((code, index) =>
    known.has(code) ? [] : { path: ["billing", "taxes", index], message: `the catalog has no tax ${code}` },
  );
  if (problems.length > 0) throw new InvalidDocument("invalidRequest", problems);
}
