import type { Journal } from "../accounts/journal.js";
import { type Line, NO_GROUP, type Valuation } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import { termsOf } from "../accounts/terms.js";
import type { QuotaOutcome } from "../facts/fact.js";
import type { FactCause, FactKind, FactScope } from "../facts/fact-draft.js";
import { billedPeriod } from "../periods/billed-period.js";
import { type Decimal, sumOf } from "../values/decimal.js";
import type { Movement } from "../wallet/draws.js";

export interface FactDetails {
  readonly kind: FactKind;
  readonly movements: readonly Movement[];
  readonly cause?: FactCause;
  readonly raw?: Decimal;
  readonly derived?: Decimal;
  readonly outcome?: QuotaOutcome;
  readonly unitCost?: Decimal;
  readonly sign?: 1 | -1;
  readonly replayed?: boolean;
}

/** Step 8. A fact is a difference: what the line is worth now, less what has been emitted for it. */
export function emit(journal: Journal, line: Line, next: Valuation, details: FactDetails): void {
  const { period } = line;
  const { sign = 1, movements } = details;
  const billed = billedPeriod(journal, period);
  const { scope } = line;
  const current =
    scope?.invoiceId === billed.id &&
    scope.periodEndUs === period.endUs &&
    scope.catalogVersion === period.catalogVersion &&
    scope.revision === period.revision;
  line.scope = current ? scope : scopeOf(journal, period, billed, line);
  const moved = movements.length === 0 ? 0n : sumOf(movements, (movement) => movement.amount);
  journal.facts.push({
    kind: details.kind,
    scope: line.scope,
    cause: details.cause,
    raw: details.raw ?? 0n,
    derived: details.derived ?? 0n,
    change: sign === 1 ? difference(next, line.emitted) : difference(line.emitted, next),
    cumulative: next,
    outcome: details.outcome ?? "none",
    unitCost: details.unitCost ?? 0n,
    wallet: sign === 1 ? moved : -moved,
    movements,
    sign,
    replayed: details.replayed ?? journal.rebuild !== undefined,
    factCount: null,
  });
  line.emitted = next;
  journal.lines.add(line);
  if (billed === period) {
    line.factCount += 1;
  } else {
    billed.carriedFacts += 1;
    journal.periods.add(billed);
    journal.changedAfterClose.add(period);
  }
}

export function scopeOf(journal: Journal, period: Period, billed: Period, line?: Line): FactScope {
  return {
    customer: period.account.customer,
    customerId: period.account.id,
    subscriptionId: period.subscriptionId,
    planId: period.planId,
    periodId: period.id,
    periodStartUs: period.startUs,
    periodEndUs: period.endUs,
    invoiceId: billed.id,
    billedStartUs: billed.startUs,
    lineId: line?.id ?? null,
    lineKind: line?.kind ?? null,
    charge: line?.charge ?? null,
    meter: line?.meter ?? null,
    group: line?.group ?? NO_GROUP,
    priceFromUs: line?.priceFromUs ?? null,
    catalogVersion: period.catalogVersion,
    currency: period.currency,
    billingMode: period.planId === null ? "postpaid" : termsOf(journal.catalogs, period).plan.spec.billingMode,
    revision: period.revision,
  };
}

function difference(a: Valuation, b: Valuation): Valuation {
  return {
    quantity: a.quantity - b.quantity,
    covered: a.covered - b.covered,
    billable: a.billable - b.billable,
    counted: a.counted - b.counted,
    cost: a.cost - b.cost,
    credit: a.credit - b.credit,
  };
}

export function isSameValuation(a: Valuation, b: Valuation): boolean {
  return Object.values(difference(a, b)).every((change) => change === 0n);
}
