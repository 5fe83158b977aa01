import type { Period } from "../../domain/accounts/index.js";
import { grouped } from "../../domain/values/index.js";
import type { Context } from "../history/index.js";
import { readAgreements } from "./agreements.js";
import { isArchived, type Page } from "./books.js";
import { auditPeriod, checkBill } from "./check-bill.js";
import { checkCredit, readWallets } from "./check-credit.js";
import { checkEntries, isEntryLine } from "./check-entries.js";
import { findLostBilledEvents } from "./check-events.js";
import { checkLines } from "./check-lines.js";
import { checkPots } from "./check-pots.js";
import { checkSettled } from "./check-settled.js";
import { sumTransactions } from "./check-wallets.js";
import type { Contracts } from "./contracts.js";
import type { Findings } from "./discrepancy.js";
import { LevelEvents } from "./level-events.js";
import { RatedEvents } from "./rated-events.js";
import { standingOf } from "./standing.js";

/** Returns the periods that could not be compared with their raw events. */
export async function checkPeriods(page: Page, findings: Findings, contracts: Contracts): Promise<Period[]> {
  const byPeriod = grouped(page.contexts, ({ periodId }) => periodId);
  const transacted = await sumTransactions(page);
  const wallets = await readWallets(page, contracts);
  const agreementOf = await readAgreements(page);
  const events = await RatedEvents.open(page);
  const skipped: Period[] = [];
  for (const [account, periods] of grouped(page.periods, (period) => period.account)) {
    const agreement = agreementOf(account);
    const levels = new LevelEvents(page, account);
    for (const period of periods) {
      const contexts = byPeriod.get(period.id) ?? [];
      byPeriod.delete(period.id);
      if (isArchived(page, period)) {
        // What history still has of it is not astray.
        if (!period.retired) await events.passOver(period);
        continue;
      }
      const own = standingOf(page.horizon, period, contexts);
      const standing = agreement.isMoving ? { ...own, comparable: false } : own;
      const pass = period.retired ? undefined : await events.passOver(period);
      const isRatable = standing.comparable && !period.erased;
      const audited = pass && isRatable ? await auditPeriod(findings, agreement, period, pass, levels) : {};
      const all = checkLines(page, findings, {
        period,
        standing,
        contexts,
        transacted,
        hasTerms: audited?.metered !== undefined,
      });
      const entries = all.filter(({ kind, group }) => isEntryLine(kind, group));
      const lines = all.filter((line) => !entries.includes(line));
      const isWhole = standing.atRest && page.scope.eventCode === undefined && entries.every(({ isSound }) => isSound);
      if (period.closedUs !== null && isWhole) checkEntries(findings, contracts, agreement, period, entries);
      if (!standing.comparable) skipped.push(period);
      if (!isRatable || audited === undefined) continue;

      // A period that has as many raw events as it has counted is spared the search for a missing one.
      const counted = lines.reduce((count, line) => count + line.events, 0);
      const found = audited.metered?.costs.usageLines.reduce((count, line) => count + line.events, 0) ?? 0;
      const isShort = found < counted && (standing.atRest || found < settledEvents(contexts));
      const bereft = isShort ? await findLostBilledEvents(page, findings, period, contexts) : undefined;
      const intact = lines.map((line) => (bereft?.has(line.id ?? "") ? { ...line, isSound: false } : line));
      if (!checkBill(page, findings, period, standing, intact, audited)) continue;
      const before = findings.count;
      await checkCredit(findings, wallets, period, intact, audited.metered);
      if (findings.count === before) await checkPots(findings, { contracts, wallets }, period, intact, audited.metered);
    }
  }
  if (page.scope.eventCode === undefined) await checkSettled(page, findings, contracts, wallets);
  const lost = await findLostPeriods(page, findings, byPeriod);
  for (const { customer, count, fromUs, lastUs } of await events.strays()) {
    if (lost.has(customer)) continue;
    const place = { customer, span: { startUs: fromUs, endUs: lastUs + 1 } };
    findings.compare("eventNotBilled", place, ["Rated events in no period", count], ["billed", 0]);
  }
  return skipped;
}

/** At least as many as the events that the facts before the horizon stand for, unless a replay has rated more. */
function settledEvents(contexts: readonly Context[]): number {
  const parts = contexts.flatMap(({ kind, sums }) => (kind === "usage" ? sums : []));
  return parts.reduce((count, { settled, facts }) => count + (settled ? facts : 0), 0);
}

/** What is left of the facts is of periods that no longer reach into the window, or that are gone. Returns their customers. */
async function findLostPeriods(
  { tx, accounts }: Page,
  findings: Findings,
  left: Map<string, Context[]>,
): Promise<Set<string>> {
  const lost = new Set<string>();
  if (left.size === 0) return lost;
  const rows = await tx.query<{ id: string }>("select id from periods where book = 0 and id = any($1::uuid[])", [
    [...left.keys()],
  ]);
  const standing = new Set(rows.map(({ id }) => id));
  for (const [id, [context]] of left) {
    const { customer, periodStartUs: startUs, periodEndUs: endUs } = context as Context;
    if (standing.has(id) && accounts.has(customer)) continue;
    const message = `The period has facts, and no row in the table \`${standing.has(id) ? "accounts" : "periods"}\``;
    findings.add("counterMissing", { customer, period: { id, startUs, endUs } }, message, "1", "0");
    lost.add(customer);
  }
  return lost;
}
