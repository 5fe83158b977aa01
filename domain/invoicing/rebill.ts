import {
  drawAt,
  drawnBy,
  emit,
  followTerms,
  type Journal,
  type Line,
  type Period,
  refund,
  termsOf,
} from "../accounts/index.js";
import { type BilledLine, netCosts } from "../billing/index.js";
import { isFed } from "../metering/index.js";
import { max } from "../values/index.js";
import { Purse } from "../wallet/index.js";
import { billOf } from "./bills-of.js";
import { correct, differences, post, reclaim } from "./post.js";

/**
 * Brings a period's facts up to its bill, after a change in its terms or its tallies. An open period gets only what its
 * events cost, as from the stream. The order of credit is left to the next close.
 */
export function rebill(journal: Journal, period: Period): void {
  const { catalogs } = journal;
  if (period.closedUs !== null) {
    const funds = new Purse(catalogs, period.account, new Set()).fundsFor(period);
    post(journal, period, billOf(catalogs, period, funds, "asDrawn"));
    return;
  }
  followTerms(journal, period);
  for (const change of differences(journal, period, usageLinesOf(journal, period))) {
    correct(journal, change, drawTimeOf(change.line));
  }
  reclaim(journal, period.account);
  if (!period.retired && period.account.grants.length > 0) followDiscounts(journal, period);
}

/** That of its latest event. A level from an earlier one draws as the line begins. */
function drawTimeOf({ tally, part, period }: Line): number | undefined {
  return tally.latestEventUs || (isFed(tally) ? (part?.fromUs ?? period.startUs) : undefined);
}

/**
 * Facts that were rated on a wrong counter have wrong cumulative figures, even where their sum is right. So each such
 * line ends with a correction, if only of nothing, which has the right ones.
 */
export function markReset(journal: Journal, lines: readonly Line[]): void {
  const corrected = new Set(journal.facts.filter(({ kind }) => kind === "correction").map(({ scope }) => scope.lineId));
  for (const line of lines) {
    if (line.period.closedUs === null && isFed(line.tally) && !corrected.has(line.id))
      emit(journal, line, line.emitted, { kind: "correction", movements: [] });
  }
}

/** A discount that comes or goes leaves a line's cost as it is, but not what the wallet owes of it. */
function followDiscounts(journal: Journal, period: Period): void {
  const netOf = netCosts(termsOf(journal.catalogs, period), period.lines);
  const gaps = [...period.lines.values()]
    .filter(({ kind, tally }) => kind === "usage" && isFed(tally))
    .map((line) => ({ line, gap: max(netOf(line, line.emitted.cost), 0n) - drawnBy(line) }));
  // Refunds come first, since they free money.
  for (const { line, gap } of gaps.sort((a, b) => Number(a.gap > 0n) - Number(b.gap > 0n))) {
    const movements = gap < 0n ? refund(journal, line, -gap) : drawAt(journal, line, gap, drawTimeOf(line) as number);
    if (movements.length > 0) emit(journal, line, line.emitted, { kind: "credit", movements });
  }
}

/** The usage lines that the period's facts are to have by now. */
export function usageLinesOf({ catalogs }: Journal, period: Period): BilledLine[] {
  const { lines } = billOf(catalogs, period, []);
  return lines.filter(({ name, fed }) => fed || (name.kind === "usage" && period.closedUs !== null));
}
