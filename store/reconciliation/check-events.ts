import type { Period } from "../../domain/accounts/index.js";
import { excerpt } from "../../domain/events/index.js";
import { formatInstant } from "../../domain/values/index.js";
import type { Context, InPeriod, Lost } from "../history/index.js";
import { auditFrom, type Books } from "./books.js";
import type { Findings, Place } from "./discrepancy.js";
import type { Reconciliation } from "./report-schema.js";

const MAX_REPEATS = 100;

/** Finds the verdicts whose record is not in the raw table. */
export async function findLostUnbilledEvents(books: Books, findings: Findings): Promise<void> {
  const audit = auditFrom(books, books.archivedUntilUs);
  await audit?.eachLostRecord((lost) => reportLost(findings, placeOf(lost), lost, "a record that has a verdict"));
}

/** Finds a period's facts whose record is not in the raw table, and returns their lines. */
export async function findLostBilledEvents(
  books: Books,
  findings: Findings,
  period: Period,
  contexts: readonly Context[],
): Promise<Set<string>> {
  const { customer } = period.account;
  const billed = await books.audit.lostBilled(customer, contexts);
  for (const lost of billed) {
    const place = { customer, period, lineId: lost.lineId, charge: lost.charge };
    reportLost(findings, place, lost, `the billed event ${excerpt(lost.id)}`);
  }
  return new Set(billed.map(({ lineId }) => lineId));
}

function reportLost(findings: Findings, place: Place, { lane, offset, count }: Lost, what: string): void {
  const message = `The raw table lacks ${what}, at offset ${offset} of partition ${lane}`;
  findings.add("rawEventMissing", place, count > 1 ? `${message}, and ${count - 1} more` : message, `${count}`, "0");
}

/**
 * Identities that were taken for new more than once, as happens when one is repeated after the dedup window. Where
 * there is such a window, the earlier record is looked for before the scope's `from` too, and billing both
 * is what the setting asks for.
 */
export async function findRepeats(
  books: Books,
  findings: Findings,
  expiring: boolean,
): Promise<Reconciliation["repeats"]> {
  const repeats: Reconciliation["repeats"] = { count: 0, latest: [] };
  await books.audit.eachRepeat(expiring, MAX_REPEATS, (row) => {
    const { customer, source, type, id, records, rated, lastUs } = row;
    repeats.count = row.total;
    if (repeats.latest.length < MAX_REPEATS)
      repeats.latest.push({ customer, source, type, id, records, rated, lastTime: formatInstant(lastUs) });
    if (rated < 2 || expiring) return;
    findings.add("billedTwice", placeOf(row), `The event ${excerpt(id)} is billed ${rated} times`, "1", `${rated}`);
  });
  return repeats;
}

function placeOf({ customer, period }: InPeriod): Place {
  return { customer, period: period ?? undefined };
}
