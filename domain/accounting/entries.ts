import { type Decimal, formatInstant, formatMoney, grouped, type Interval, sumOf } from "../values/index.js";
import { dayAt } from "./month.js";
import { ACCOUNTS, CAUSES, type Cause, type Heading, type LedgerAccount, type Posting } from "./posting.js";

/** A debit, or if negative a credit. */
export interface Total extends Pick<Heading, "currency" | "invoice"> {
  readonly account: LedgerAccount;
  readonly amount: Decimal;
}

export interface Entry extends Total {
  readonly dayUs: number;
  readonly cause: Cause;
}

/** The public form. */
export interface JournalEntry extends Heading {
  readonly date: string;
  readonly account: LedgerAccount;
  readonly debit: string;
  readonly credit: string;
  readonly customer: string;
}

/**
 * One customer's entries in a span of open months. `closed` is what the closed months hold, where the span follows them:
 * its first day then corrects whatever they should hold by now and do not.
 */
export function entriesIn(postings: readonly Posting[], span: Interval, closed?: readonly Total[]): Entry[] {
  const sides = postings.flatMap(({ atUs, currency, invoice, cause, debit, credit, amount }): Entry[] => {
    const dayUs = dayAt(atUs);
    if (dayUs >= span.toUs || (dayUs < span.fromUs && !closed)) return [];
    const heading = dayUs < span.fromUs ? { dayUs: span.fromUs, cause: "correction" as const } : { dayUs, cause };
    return [
      { ...heading, currency, invoice, account: debit, amount },
      { ...heading, currency, invoice, account: credit, amount: -amount },
    ];
  });
  const booked = (closed ?? []).map(
    (total): Entry => ({ ...total, dayUs: span.fromUs, cause: "correction", amount: -total.amount }),
  );
  return netted([...sides, ...booked], (entry) => `${entry.dayUs} ${entry.cause} ${keyOf(entry)}`).sort(inOrder);
}

export function totalsOf(entries: readonly Total[]): Total[] {
  return netted(entries, keyOf).map(({ currency, invoice, account, amount }) => ({
    currency,
    invoice,
    account,
    amount,
  }));
}

export function journalEntry(
  customer: string,
  { dayUs, account, currency, amount, invoice, cause }: Entry,
): JournalEntry {
  return {
    date: formatInstant(dayUs).slice(0, 10),
    account,
    currency,
    debit: formatMoney(amount > 0n ? amount : 0n, currency),
    credit: formatMoney(amount < 0n ? -amount : 0n, currency),
    customer,
    invoice,
    cause,
  };
}

function keyOf({ currency, invoice, account }: Total): string {
  return `${currency} ${invoice} ${account}`;
}

function netted<Each extends Total>(all: readonly Each[], key: (each: Each) => string): Each[] {
  return [...grouped(all, key).values()]
    .map((alike) => ({ ...(alike[0] as Each), amount: sumOf(alike, ({ amount }) => amount) }))
    .filter(({ amount }) => amount !== 0n);
}

/** Entries that balance each other stand together, debits first. */
function inOrder(a: Entry, b: Entry): number {
  const [own, other] = [`${a.currency} ${a.invoice}`, `${b.currency} ${b.invoice}`];
  return (
    a.dayUs - b.dayUs ||
    CAUSES.indexOf(a.cause) - CAUSES.indexOf(b.cause) ||
    Number(own > other) - Number(own < other) ||
    Number(a.amount < 0n) - Number(b.amount < 0n) ||
    ACCOUNTS.indexOf(a.account) - ACCOUNTS.indexOf(b.account)
  );
}
