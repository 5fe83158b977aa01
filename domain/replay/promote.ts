import type { Account } from "../accounts/account.js";
import { Journal } from "../accounts/journal.js";
import { type Draw, emptyTally, type Line, lineOf, NOTHING, type Valuation } from "../accounts/line.js";
import type { Period } from "../accounts/period.js";
import { termsOf } from "../accounts/terms.js";
import { applyTerms } from "../invoicing/apply-terms.js";
import { openPeriod, periodAt } from "../periods/period-at.js";
import { refit, revalue } from "../periods/reschedule.js";
import { emit, isSameValuation } from "../pipeline/emit.js";
import { divide, min } from "../values/decimal.js";
import { invariant } from "../values/error.js";
import { draw, drawnBy, type Movement, refund } from "../wallet/draws.js";
import { isValidAt } from "../wallet/grant.js";
import { planCreditId, syncPlanCredit } from "../wallet/plan-credit.js";

interface Replacement {
  readonly line: Line;
  readonly worth: Valuation;
  /** What the line had drawn before its reversal. */
  readonly drew: readonly Draw[];
}

/**
 * Swaps rebuilt periods into a live account, whose subscriptions must already be those they were rebuilt under.
 * Each line that differs gets one reversal and one replacement. A live period that the subscriptions no longer have
 * is emptied, so its events must be in the rebuilt ones.
 */
export function promote(journal: Journal, account: Account, rebuilt: readonly Period[], revision: number): void {
  const refitted = new Set(refit(journal, account));
  const pairs = new Map<Period, Period | undefined>();
  for (const period of refitted) if (period.retired) pairs.set(period, undefined);
  for (const shadow of rebuilt) {
    const pinned = new Journal(journal.catalogs, journal.nowUs, { revision, versionFor: () => shadow.catalogVersion });
    const live = periodAt(pinned, account, shadow.startUs);
    invariant(live?.id === shadow.id && live.endUs === shadow.endUs, "a rebuilt period fits the live subscriptions");
    if (live.stored || shadow.lines.size > 0) pairs.set(live, shadow);
  }

  // Every reversal comes first, so that what it gives back to the wallet can pay for any replacement.
  const replacements = [...pairs].flatMap(([live, shadow]) => swap(journal, live, shadow, revision));
  for (const replacement of replacements) replace(journal, replacement);
  for (const period of refitted) if (!pairs.has(period)) revalue(journal, period);
  for (const period of journal.changedAfterClose) applyTerms(journal, period);
  account.revision = revision;
}

function swap(journal: Journal, live: Period, shadow: Period | undefined, revision: number): Replacement[] {
  openPeriod(journal, live);
  journal.periods.add(live);
  live.revision = revision;
  for (const line of shadow?.lines.values() ?? []) lineOf(live, line);
  const creditChanges = shadow !== undefined && creditOf(journal, live) !== creditOf(journal, shadow);

  const replacements: Replacement[] = [];
  for (const line of live.lines.values()) {
    const next = shadow?.lines.get(line.key);
    const isFed = next !== undefined || line.tally.count > 0;
    const worth = isFed ? (next?.emitted ?? NOTHING) : line.emitted;
    const redraws = creditChanges && line.draws.some(({ grantId }) => grantId === planCreditId(live));
    // A charge with a rated event has a line on the invoice, even at zero, and invoices are made of facts.
    const appears = next !== undefined && !line.stored;
    if (appears || redraws || !isSameValuation(worth, line.emitted)) {
      replacements.push({ line, worth, drew: line.draws.map((entry) => ({ ...entry })) });
      if (line.stored) {
        const movements = refund(journal, line, drawnBy(line));
        emit(journal, line, NOTHING, { kind: "correction", movements, sign: -1, replayed: true });
      }
    }
    if (!isFed) continue;
    Object.assign(line, { tally: next?.tally ?? emptyTally(), meter: next?.meter ?? line.meter, scope: undefined });
    journal.lines.add(line);
  }

  if (shadow) Object.assign(live, { catalogVersion: shadow.catalogVersion, planId: shadow.planId, terms: undefined });
  syncPlanCredit(journal, live);
  if (live.closedUs !== null) journal.changedAfterClose.add(live);
  return replacements;
}

/** The grants that paid before pay again, expired or not. Then others pay what they can of the rest. */
function replace(journal: Journal, { line, worth, drew }: Replacement): void {
  const unpaid = (): bigint => worth.cost - drawnBy(line);
  const movements: Movement[] = [];
  for (const { grantId, amount } of drew) {
    movements.push(...draw(journal, line, min(amount, unpaid()), (grant) => grant.id === grantId));
  }
  const { closedUs } = line.period;
  movements.push(
    ...draw(journal, line, unpaid(), (grant) => {
      const predatesClose = grant.periodId !== null || grant.createdUs <= (closedUs ?? Infinity);
      return predatesClose && isValidAt(grant, line.tally.latestEventUs);
    }),
  );
  const unitCost = worth.billable > 0n ? divide(worth.cost, worth.billable) : 0n;
  emit(journal, line, worth, { kind: "correction", movements, unitCost, replayed: true });
}

function creditOf(journal: Journal, period: Period): string {
  const { credit } = termsOf(journal.catalogs, period).plan.spec;
  return JSON.stringify([String(credit?.amount), credit?.charges]);
}
