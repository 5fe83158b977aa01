import { difference, NO_GROUP, type Stretch, type Valuation } from "../billing/index.js";
import type { QuotaOutcome } from "../facts/index.js";
import { type Decimal, invariant, sumOf } from "../values/index.js";
import { billedPeriod } from "./billed-period.js";
import type { Movement } from "./draws.js";
import type { FactCause, FactKind, FactScope } from "./fact-draft.js";
import type { Journal } from "./journal.js";
import type { Line } from "./line.js";
import { type Period, termsOf } from "./period.js";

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
  const stretch = stretchAt(journal, period, details.cause?.event.timeUs, line);
  const current =
    scope?.invoiceId === billed.id &&
    scope.periodEndUs === period.endUs &&
    scope.revision === period.revision &&
    scope.catalogVersion === stretch?.catalogVersion &&
    scope.planId === stretch.plan.name &&
    scope.subscriptionId === (stretch.subscription?.id ?? null);
  line.scope = current ? scope : scopeOf(period, billed, stretch, line);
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
    invariant(!period.erased, "an erased cycle gets no more facts");
    billed.carriedFacts += 1;
    billed.invoiced ||= !period.free;
    journal.periods.add(billed);
    journal.changedAfterClose.add(period);
  }
}

/** The terms that a fact names: those at its event's time, or else the last of its line's. A retired period has none. */
export function stretchAt({ catalogs }: Journal, period: Period, timeUs?: number, line?: Line): Stretch | undefined {
  if (period.retired) return undefined;
  const { fromUs, toUs } = line?.part ?? { fromUs: period.startUs, toUs: period.endUs };
  return termsOf(catalogs, period).at(Math.min(Math.max(timeUs ?? toUs, fromUs), toUs - 1));
}

export function scopeOf(period: Period, billed: Period, stretch: Stretch | undefined, line?: Line): FactScope {
  return {
    customer: period.account.customer,
    customerId: period.account.id,
    subscriptionId: stretch ? (stretch.subscription?.id ?? null) : period.subscriptionId,
    planId: stretch?.plan.name ?? period.planId,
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
    catalogVersion: stretch?.catalogVersion ?? period.catalogVersion,
    currency: period.currency,
    billingMode: stretch?.plan.spec.billingMode ?? "postpaid",
    revision: period.revision,
  };
}
