import { formatInstant, formatOptionalInstant } from "../../domain/values/index.js";
import { readLag } from "../lanes/index.js";
import type { Needs } from "../needs.js";
import { listGaps } from "../recovery/index.js";
import { isArchived, openBooks, pagesOf } from "./books.js";
import { checkDailyTotals } from "./check-daily-totals.js";
import { findLostUnbilledEvents, findRepeats } from "./check-events.js";
import { checkInvoices, checkNumbers } from "./check-invoices.js";
import { checkPeriods } from "./check-periods.js";
import { addSequences, checkSequences, type SequenceSums } from "./check-sequences.js";
import { checkGrants } from "./check-wallets.js";
import { readContracts } from "./contracts.js";
import { Findings } from "./discrepancy.js";
import { FigureSums } from "./figures.js";
import type { Reconciliation } from "./report-schema.js";
import type { Scope } from "./scope.js";

const MAX_LEFT_OUT = 100;
const PAGE_ROWS = 20_000;

/** Checks the books in one snapshot, a page of customers at a time. It changes nothing, and takes no lock that rating waits for. */
export async function reconcile(
  runtime: Needs<"catalogs" | "config" | "db" | "environment" | "log">,
  scope: Scope,
  pageRows = PAGE_ROWS,
): Promise<Reconciliation> {
  const { lag, lanes } = await readLag(runtime);
  const unread = new Set(lanes.filter(({ records }) => records > 0).map(({ lane }) => lane));
  return runtime.db.transaction(
    async (tx) => {
      const books = await openBooks(runtime, tx, scope);
      const [findings, figures] = [new Findings(), new FigureSums()];
      const sequences: SequenceSums = new Map();
      const checked = { periods: 0, invoices: 0 };
      const leftOut: Omit<Reconciliation["leftOut"], "lanes"> = {
        periodCount: 0,
        periods: [],
        archivedPeriodCount: 0,
        archivedUntil: formatOptionalInstant(books.archivedUntilUs ?? null),
      };
      for await (const page of pagesOf(books, pageRows)) {
        const contracts = await readContracts(page);
        const skipped = await checkPeriods(page, findings, contracts);
        await checkGrants(page, findings);
        checked.invoices += await checkInvoices(page, findings, contracts);
        const archived = page.periods.filter((period) => isArchived(page, period)).length;
        checked.periods += page.periods.length - skipped.length - archived;
        leftOut.archivedPeriodCount += archived;
        leftOut.periodCount += skipped.length;
        for (const { account, id, startUs } of skipped.slice(0, MAX_LEFT_OUT - leftOut.periods.length))
          leftOut.periods.push({ customer: account.customer, periodId: id, periodStart: formatInstant(startUs) });
        figures.add(page);
        addSequences(sequences, page.contexts);
      }
      await findLostUnbilledEvents(books, findings);
      await checkSequences(books, findings, sequences);
      await checkNumbers(books, findings);
      await checkDailyTotals(books, findings);
      const repeats = await findRepeats(books, findings, runtime.config.dedupWindowDays !== undefined);
      const behind = books.horizon.lanes.flatMap(({ lane, offset, ratedOffset, storedSequence, lastSequence }) => {
        const unstoredFacts = lastSequence - storedSequence;
        return unread.has(lane) || offset < ratedOffset || unstoredFacts > 0
          ? { lane, fromOffset: offset, unstoredFacts }
          : [];
      });
      return {
        balanced: findings.count === 0,
        complete: behind.length === 0,
        lag,
        ...(await figures.finish(books)),
        checked,
        leftOut: { lanes: behind, ...leftOut },
        gaps: await listGaps(tx),
        discrepancyCount: findings.count,
        discrepancies: findings.listed,
        repeats,
      };
    },
    { snapshot: true },
  );
}
