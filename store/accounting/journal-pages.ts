import {
  asBooked,
  type Entry,
  monthAt,
  type RevenuePart,
  type Total,
  totalsOf,
} from "../../domain/accounting/index.js";
import { DAY_US, decimal, formatDecimal, formatInstant, grouped, type Interval } from "../../domain/values/index.js";
import { anyOf, builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";

/** Closed months are kept in these forms for ever: fields are only added, at the end. */
type StoredAmount = readonly [Total["account"], currency: string, amount: string, Total["invoice"]];
type StoredTotal = readonly [...StoredAmount, part?: RevenuePart];
type StoredEntry = readonly [...StoredAmount, daysSince1970: number, Entry["cause"]];

/** When the first open month begins, or 0 where none is closed. */
export async function closedUntil(db: Sql): Promise<number> {
  const last = await builder(db)
    .selectFrom("journal_closes")
    .select("month")
    .orderBy("month", "desc")
    .limit(1)
    .executeTakeFirst();
  return last ? monthAt(last.month).toUs : 0;
}

export async function closedEntries(
  db: Sql,
  customers: readonly string[],
  month: Interval,
): Promise<Map<string, Entry[]>> {
  const rows = await builder(db)
    .selectFrom("journal_pages")
    .select(["customer", "entries"])
    .where("customer", "=", anyOf(customers))
    .where("month", "=", instant(month.fromUs))
    .orderBy("customer")
    .execute();
  return new Map(rows.map(({ customer, entries }) => [customer, (entries as StoredEntry[]).map(entryOf)]));
}

export async function closedTotals(
  db: Sql,
  customers: readonly string[],
  untilUs: number,
  fromUs = 0,
): Promise<Map<string, Total[]>> {
  const rows = await builder(db)
    .selectFrom("journal_pages")
    .select(["customer", "totals"])
    .where("customer", "=", anyOf(customers))
    .where("month", ">=", instant(fromUs))
    .where("month", "<", instant(untilUs))
    .execute();
  const byCustomer = [...grouped(rows, ({ customer }) => customer)];
  return new Map(
    byCustomer.map(([customer, own]) => [
      customer,
      own.flatMap(({ totals }) => (totals as StoredTotal[]).map(totalOf)),
    ]),
  );
}

/** Replaces what an unfinished close has left for these customers in these months. */
export async function savePages(
  tx: Sql,
  entries: ReadonlyMap<string, readonly Entry[]>,
  months: Interval,
): Promise<void> {
  await builder(tx)
    .deleteFrom("journal_pages")
    .where("customer", "=", anyOf([...entries.keys()]))
    .where("month", ">=", instant(months.fromUs))
    .where("month", "<", instant(months.toUs))
    .execute();
  const pages = [...entries].flatMap(([customer, all]) =>
    [...grouped(all, ({ dayUs }) => monthAt(dayUs).fromUs)].map(([monthUs, own]) => ({ customer, monthUs, own })),
  );
  await insertRows(tx, "journal_pages", pages, {
    customer: ["text", ({ customer }) => customer],
    month: ["timestamptz", ({ monthUs }) => formatInstant(monthUs)],
    entries: ["json", ({ own }) => JSON.stringify(asBooked(own).map(storedEntry))],
    totals: ["json", ({ own }) => JSON.stringify(totalsOf(own).map(storedTotal))],
  });
}

function storedTotal(total: Total): StoredTotal {
  return total.part ? [...storedAmount(total), total.part] : storedAmount(total);
}

function storedAmount({ account, currency, amount, invoice }: Total): StoredAmount {
  return [account, currency, formatDecimal(amount), invoice];
}

function storedEntry(entry: Entry): StoredEntry {
  return [...storedAmount(entry), entry.dayUs / DAY_US, entry.cause];
}

function totalOf(stored: StoredTotal): Total {
  return { ...amountOf(stored), part: stored[4] };
}

function amountOf([account, currency, amount, invoice]: StoredTotal | StoredEntry): Total {
  return { account, currency, amount: decimal(amount), invoice };
}

function entryOf(stored: StoredEntry): Entry {
  return { ...amountOf(stored), dayUs: stored[4] * DAY_US, cause: stored[5] };
}
