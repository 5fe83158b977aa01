import {
  asBooked,
  type Entry,
  entriesIn,
  type JournalEntry,
  journalEntry,
  postingsOf,
} from "../../domain/accounting/index.js";
import type { Interval } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { getCustomer } from "../accounts/index.js";
import { type Thawer, thawing } from "../archive/index.js";
import { customerBatches } from "../invoicing/index.js";
import type { Needs } from "../needs.js";
import { closedEntries, closedTotals, closedUntil } from "./journal-pages.js";
import { loadBooks } from "./load-books.js";

export interface JournalQuery {
  readonly month: Interval;
  readonly customer?: string;
}

export async function isClosed(db: Sql, month: Interval): Promise<boolean> {
  return month.toUs <= (await closedUntil(db));
}

/** By customer, then date. Each batch of customers is read in a snapshot of its own, and balances. */
export async function* readJournal(
  runtime: Needs<"catalogs"> & Thawer,
  { month, customer }: JournalQuery,
): AsyncGenerator<JournalEntry[]> {
  const { db } = runtime;
  for await (const customers of batchesOf(db, customer)) {
    const read = async (tx: Sql): Promise<Map<string, Entry[]>> => {
      const untilUs = await closedUntil(tx);
      if (month.toUs <= untilUs) return closedEntries(tx, customers, month);
      return openEntries(runtime, tx, customers, month, untilUs);
    };
    // An answer that has begun cannot be run again after a thaw.
    const entries = await thawing(runtime, () => db.transaction(read, { snapshot: true }));
    yield [...entries].flatMap(([name, own]) => asBooked(own).map((entry) => journalEntry(name, entry)));
  }
}

/** Every customer, or the one that is named, which must exist. */
export async function* batchesOf(db: Sql, customer: string | undefined): AsyncGenerator<string[]> {
  if (customer === undefined) yield* customerBatches(db);
  else yield [(await getCustomer(db, customer)).id];
}

/** In a snapshot: by customer, the entries of some open months. */
export async function openEntries(
  runtime: Needs<"catalogs" | "clock">,
  tx: Sql,
  customers: readonly string[],
  months: Interval,
  closedUntilUs: number,
): Promise<Map<string, Entry[]>> {
  const nowUs = runtime.clock.nowUs();
  const closed = months.fromUs === closedUntilUs ? await closedTotals(tx, customers, closedUntilUs) : undefined;
  const books = await loadBooks(runtime, tx, customers, months);
  return new Map(
    books.map((own) => {
      const totals = closed && (closed.get(own.customer) ?? []);
      return [own.customer, entriesIn(postingsOf(own, months, nowUs), months, totals)];
    }),
  );
}
