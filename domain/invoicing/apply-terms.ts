import type { Journal } from "../accounts/journal.js";
import { type Line, lineOf, NOTHING } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import { termsOf } from "../accounts/terms.js";
import { emit } from "../pipeline/emit.js";
import { settle } from "../pipeline/settle.js";
import type { Decimal } from "../values/decimal.js";
import { applyCredit } from "./apply-credit.js";
import { type Reckoning, reckon } from "./reckon.js";

const NOTHING_OWED: Reckoning = { dues: [], charges: [] };

/**
 * Emits what the period's terms add to its usage, as differences from what they added before. So it serves the close,
 * and every change after the close, and emits nothing when nothing has changed.
 */
export function applyTerms(journal: Journal, period: Period): void {
  const lines = [...period.lines.values()];
  const owes = !period.retired && (period.subscriptionId !== null || lines.some((line) => line.tally.count > 0));
  const { dues, charges } = owes ? reckon(period, termsOf(journal.catalogs, period)) : NOTHING_OWED;

  const costs = new Map<Line, Decimal>();
  for (const line of lines) if (line.tally.count === 0 && line.kind !== "credit") costs.set(line, 0n);
  for (const { name, cost } of dues) costs.set(lineOf(period, name), cost);
  for (const [line, cost] of costs) {
    if (cost === line.emitted.cost) continue;
    const kind = line.kind === "usage" ? "fee" : line.kind;
    emit(journal, line, { ...NOTHING, cost }, { kind, movements: settle(journal, line, cost, undefined) });
  }
  applyCredit(journal, period, charges);
}
