import { type Decimal, formatInstant, formatMoney, grouped, type Interval, sumOf } from "../values/index.js";
import { dayAt } from "./month.js";
import { ACCOUNTS, CAUSES, type Cause, type Heading, type LedgerAccount, type Posting } from "./posting.js";
import { partKey } from "./revenue-part.js";

/** A debit, or if negative a credit. */
export interface Total extends Pick<Heading, "currency" | "invoice" | "part"> {
  readonly account: LedgerAccount;
  readonly amount: Decimal;
}

export interface Entry extends Total {
  readonly dayUs: number;
  readonly cause: Cause;
}

/** The public form. */
export interface JournalEntry extends Omit<Heading, "part"> {
  readonly date: string;
  readonly account: LedgerAccount;
  readonly debit: string;
  readonly credit: string;
  readonly customer: string;
}

/**
 * One customer's entries in a span of open months. `closed` is what the closed months hold, where the span follows them:
 * its first day then corrects whatever they should hold by now and do not. Revenue is told apart by its parts.
 */
export function entriesIn(postings: readonly Posting[], span: Interval, closed?: readonly Total[]): Entry[] {
  const sides = postings.flatMap((posting): Entry[] => {
    const [dayUs, { cause }] = [dayAt(posting.atUs), posting];
    if (dayUs >= span.toUs || (dayUs < span.fromUs && !closed)) return [];
    const heading = dayUs < span.fromUs ? { dayUs: span.fromUs, cause: "correction" as const } : { dayUs, cause };
    return sidesOf(posting).map((side) => ({ ...side, ...heading }));
  });
  const booked = (closed ?? []).map(
    (total): Entry => ({ ...total, dayUs: span.fromUs, cause: "correction", amount: -total.amount }),
  );
  return netted([...sides, ...booked], (entry) => `${entry.dayUs} ${entry.cause} ${keyOf(entry)}`);
}

/** As the journal shows them: in order, with the parts of revenue added up. */
export function asBooked(entries: readonly Entry[]): Entry[] {
  const whole = entries.map((entry) => (entry.part ? { ...entry, part: undefined } : entry));
  return netted(whole, (entry) => `${entry.dayUs} ${entry.cause} ${keyOf(entry)}`).sort(inOrder);
}

/** The accounts as they stand at the start of a day. */
export function totalsUntil(postings: readonly Posting[], dayUs: number): Total[] {
  return totalsOf(postings.filter(({ atUs }) => atUs < dayUs).flatMap(sidesOf));
}

function sidesOf({ currency, invoice, part, debit, credit, amount }: Posting): Total[] {
  return [
    { currency, invoice, account: debit, amount, part: debit === "revenue" ? part : undefined },
    { currency, invoice, account: credit, amount: -amount, part: credit === "revenue" ? part : undefined },
  ];
}

export function totalsOf(entries: readonly Total[]): Total[] {
  return netted(entries, keyOf).map(({ currency, invoice, account, amount, part }) => ({
    part,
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

function keyOf({ currency, invoice, account, part }: Total): string {
  return `${currency} ${invoice} ${account} ${partKey(part)}`;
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
