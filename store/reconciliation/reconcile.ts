import { formatInstant } from "../../domain/values/instant.js";
import { readLag } from "../lag.js";
import { listGaps } from "../recovery/gaps.js";
import type { Runtime } from "../runtime.js";
import { type Books, groupBy, openBooks } from "./books.js";
import { findMissingEvents, findRepeats, findStrayEvents } from "./check-events.js";
import { checkInvoices } from "./check-invoices.js";
import { checkLines, standingOf } from "./check-lines.js";
import { checkSequences } from "./check-sequences.js";
import { checkGrants, sumTransactions } from "./check-wallets.js";
import { Findings } from "./discrepancy.js";
import { readFigures } from "./figures.js";
import { recompute } from "./recompute.js";
import type { Reconciliation } from "./report-schema.js";
import type { Scope } from "./scope.js";

const MAX_LEFT_OUT = 100;

/** Checks the books in one snapshot. It changes nothing, and takes no lock that rating waits for. */
export async function reconcile(runtime: Runtime, scope: Scope): Promise<Reconciliation> {
  const { lag, lanes } = await readLag(runtime);
  const unread = new Set(lanes.filter(({ records }) => records > 0).map(({ lane }) => lane));
  return runtime.db.transaction(
    async (tx) => {
      const books = await openBooks(runtime, tx, scope);
      const findings = new Findings();
      const skipped = await checkPeriods(books, findings);
      await checkSequences(books, findings);
      await findStrayEvents(books, findings);
      await checkGrants(books, findings);
      const invoices = await checkInvoices(books, findings);
      const repeats = await findRepeats(books, findings, runtime.config.dedupWindowDays !== undefined);
      const behind = books.horizon.lanes.flatMap(({ lane, offset, ratedOffset, storedSequence, lastSequence }) => {
        const unstoredFacts = lastSequence - storedSequence;
        return unread.has(lane) || offset < ratedOffset || unstoredFacts > 0
          ? { lane, fromOffset: offset, unstoredFacts }
          : [];
      });
      const periods = skipped.slice(0, MAX_LEFT_OUT).map(({ account, id, startUs }) => {
        return { customer: account.customer, periodId: id, periodStart: formatInstant(startUs) };
      });
      return {
        balanced: findings.count === 0,
        complete: behind.length === 0,
        lag,
        ...(await readFigures(books)),
        checked: { periods: books.periods.length - skipped.length, invoices },
        leftOut: { lanes: behind, periodCount: skipped.length, periods },
        gaps: await listGaps(tx),
        discrepancyCount: findings.count,
        discrepancies: findings.listed,
        repeats,
      };
    },
    { snapshot: true },
  );
}

/** Returns the periods that could not be compared with their raw events. */
async function checkPeriods(books: Books, findings: Findings): Promise<Books["periods"]> {
  const { tx, catalogs, horizon, scope } = books;
  const byPeriod = groupBy(books.contexts, ({ periodId }) => periodId);
  const recomputed = await recompute(tx, catalogs, books.periods, horizon, scope);
  const evidence = books.periods.map((period) => {
    const contexts = byPeriod.get(period.id) ?? [];
    byPeriod.delete(period.id);
    const standing = standingOf(books, period, contexts);
    return { period, contexts, standing, recomputed: recomputed.get(period.id) ?? new Map() };
  });
  // A period that has as many raw events as it has counted is spared the search for a missing one.
  const suspects = evidence.filter(({ period, recomputed: raw }) =>
    [...period.lines.values()].some(({ id, tally }) => tally.count !== (raw.get(id)?.events ?? 0)),
  );
  const bereft = await findMissingEvents(
    books,
    findings,
    suspects.map(({ period }) => period),
  );
  const transacted = await sumTransactions(books);
  for (const entry of evidence) checkLines(books, findings, { ...entry, bereft, transacted });

  // What is left is of periods that no longer reach into the window, or that are gone.
  const standing = await tx.query<{ id: string }>("select id from periods where book = 0 and id = any($1::uuid[])", [
    [...byPeriod.keys()],
  ]);
  for (const { id } of standing) byPeriod.delete(id);
  for (const [id, [context]] of byPeriod) {
    if (context === undefined) continue;
    const { customer, periodStartUs: startUs, periodEndUs: endUs, catalogVersion } = context;
    const place = { customer, period: { id, startUs, endUs, catalogVersion } };
    findings.add("counterMismatch", place, "The period has facts, and no row in the table `periods`", "1", "0");
  }
  return evidence.filter((entry) => !entry.standing.comparable).map(({ period }) => period);
}
