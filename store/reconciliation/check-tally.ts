import { type Line, termsOf } from "../../domain/accounts/index.js";
import { groupKeyOf, quantityOf } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import type { Findings, Place } from "./discrepancy.js";

/**
 * The running state, from which the next event is priced, must hold the quantity that has been emitted. Only the rater's
 * own code can read that state. It prices nothing here, and the quantity is held to the raw events elsewhere.
 */
export function checkTally(catalogs: CatalogHistory, findings: Findings, place: Place, line: Line): void {
  const { period, key, group, emitted, tally } = line;
  if (tally.count === 0 && tally.value === 0n) return;
  const groupKey = groupKeyOf(group);
  for (const run of termsOf(catalogs, period).runs.get(line.charge ?? "") ?? []) {
    const parts = run.partsFor(group, groupKey);
    const keys = parts.map((part) => run.keyOf(part, groupKey));
    const part = parts[keys.indexOf(key)];
    if (part === undefined) continue;
    const held = quantityOf(
      run,
      part,
      keys.map((other) => period.lines.get(other)?.tally),
      keys.indexOf(key),
    );
    const billed = emitted.quantity - (period.variance?.lines.get(key)?.quantity ?? 0n);
    findings.compare("tallyMismatch", place, ["The facts' quantity", billed], ["the running state's", held]);
  }
}
