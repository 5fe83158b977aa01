import {
  type Account,
  adoptUsage,
  followTerms,
  type Journal,
  type Line,
  lineOf,
  type Period,
} from "../../domain/accounts/index.js";
import { billedFactCount, billsOf, markReset, rebill } from "../../domain/invoicing/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { changeAccounts } from "../accounts/index.js";
import { rereadLevels } from "../gauges/index.js";
import { agree, historyIn, holdFactSink } from "../history/index.js";
import type { Facilities } from "../needs.js";
import { type Check, involvedBy, stateOf } from "./check-books.js";
import { ofPeriods, RecordedDraws, RecordedFacts } from "./recorded.js";

/**
 * Sets an account's counters to what its events, facts and wallet transactions say, and emits the corrections that its
 * facts then need. It does nothing if usage has come in since the check.
 */
export async function mendBooks(runtime: Facilities, check: Check): Promise<void> {
  const { customer, fromUs, usage, miscounted, wrongLevelsUs } = check;
  if (wrongLevelsUs !== undefined) return mendLevels(runtime, customer, wrongLevelsUs);
  const corrections = await runtime.db.transaction((tx) =>
    changeAccounts(runtime, tx, { customers: [customer], fromUs }, async (journal, accounts) => {
      const account = accounts.get(customer) as Account;
      const periods = involvedBy(check, account);
      const { terms, flow } = stateOf(journal.catalogs, account, periods);
      if (terms !== check.state.terms || (usage.size > 0 && flow !== check.state.flow)) return undefined;
      for (const period of periods) {
        followTerms(journal, period);
        const measured = usage.get(period.id);
        if (measured === undefined) continue;
        const ids = [...period.lines.values()].map(({ id }) => id);
        await builder(tx)
          .deleteFrom("line_windows")
          .where("line_id", "=", anyOf(ids))
          .where("revision", "=", period.revision)
          .execute();
        adoptUsage(journal, period, measured);
      }
      // Sums that agree with wrong counters prove nothing: they may have been lost with them.
      const reset = await recount(tx, journal, account, periods);
      for (const period of periods) rebill(journal, period);
      markReset(journal, reset);
      return journal.facts.length;
    }),
  );
  if (corrections === undefined) return;
  const found = { customer, periodsWithWrongTallies: [...usage.keys()], wrongSums: miscounted, corrections };
  runtime.logger.warn(
    found,
    "The close found counters that differ from the stored events or facts, and corrected them",
  );
}

/** Any other finding rests on the wrong levels, so it waits for the next check. */
async function mendLevels(runtime: Facilities, customer: string, untilUs: number): Promise<void> {
  await runtime.db.transaction((tx) =>
    changeAccounts(runtime, tx, { customers: [customer] }, async (journal, accounts) => {
      const account = accounts.get(customer) as Account;
      await rereadLevels(tx, journal.catalogs, account, untilUs);
      for (const period of account.periods) journal.refitted.add(period);
    }),
  );
  runtime.logger.warn({ customer }, "The close found levels that differ from the stored events, and read them again");
}

/** Returns the lines whose counters were wrong. */
async function recount(tx: Sql, journal: Journal, account: Account, periods: readonly Period[]): Promise<Line[]> {
  await holdFactSink(tx);
  // A final invoice is made from these sums.
  await historyIn(tx).totals.rebuild(ofPeriods(periods));
  const facts = await RecordedFacts.stored(tx, periods);
  await facts.addUnstored(tx, periods);
  // A line whose row is lost is known again by its name.
  for (const [period, { lines }] of billsOf(journal.catalogs, account, periods)) {
    for (const { name } of lines) lineOf(period, name);
  }
  const reset: Line[] = [];
  for (const period of periods) {
    for (const name of facts.entriesOf(period)) lineOf(period, name);
    const [lost] = facts.linesLostFrom(period);
    if (lost) throw new Error(`The line ${lost} has facts, and neither a counter nor events: restore its row`);
    for (const line of period.lines.values()) {
      if (!agree(line.emitted, facts.sumOf(line))) reset.push(line);
      line.emitted = { ...facts.sumOf(line), counted: line.emitted.counted };
      journal.lines.add(line);
    }
    if (period.closedUs === null) period.carriedFacts += facts.countBilledIn(period) - billedFactCount(period);
  }

  await RecordedDraws.restore(tx, journal, account);
  return reset;
}
