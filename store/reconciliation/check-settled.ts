import type { Account, Period } from "../../domain/accounts/index.js";
import { drawDown, type Exact, exact, toDecimal, ZERO } from "../../domain/audit/index.js";
import { type Decimal, decimal, grouped, max, min, sumOf } from "../../domain/values/index.js";
import type { Page } from "./books.js";
import type { Wallets } from "./check-credit.js";
import { type Contracts, readPots, type SettledRow } from "./contracts.js";
import type { Findings } from "./discrepancy.js";

/** The cycle of a payer that closed last, after all that began before it. */
interface LastClose {
  readonly id: string;
  readonly customer: string;
  /** A closed cycle has corrections that no invoice has taken yet. */
  readonly isCorrected: boolean;
}

const NAMES = {
  grant: "What the grant has paid for members",
  drawn: "What is drawn of the commitment",
  trueUp: "The true-up to the commitment",
} as const;

/**
 * Each invoice settles by all usage so far, less what earlier ones settled. So the sums of what has been settled must be
 * what the last close found. They are not known while cycles have closed out of order, or a member waits for its payer.
 */
export async function checkSettled(
  page: Page,
  findings: Findings,
  contracts: Contracts,
  wallets: Wallets,
): Promise<void> {
  for (const account of page.accounts.values()) checkAbsorbed(findings, contracts, account);
  const payers = [...page.accounts.values()].filter(
    ({ settles, customer }) => settles || contracts.settled.has(customer),
  );
  if (payers.length === 0) return;
  const customers = payers.map(({ customer }) => customer);
  const pots = grouped(await readPots(page.tx, "payer", customers), ({ key }) => key);
  const periods = new Map(page.periods.map((period) => [period.id, period]));
  const closes = new Map(
    page.contexts.flatMap((each) => (each.kind === "periodClosed" ? [[each.periodId, each]] : [])),
  );
  for (const { id, customer, isCorrected } of await lastCloses(page, customers)) {
    const [period, close] = [periods.get(id), closes.get(id)];
    if (period === undefined || close === undefined) continue;
    const [claims, rows] = [pots.get(customer) ?? [], contracts.settled.get(customer) ?? []];
    const reached = [...claims, ...rows.filter(({ kind }) => kind in NAMES)];
    const timeUs = reached.reduce(
      (us, { reachUs }) => Math.max(us, reachUs),
      period.dueAtStart ? period.startUs : close.periodEndUs,
    );
    const terms = contracts
      .commitmentsOf(customer, period.closedUs as number)
      .filter(({ currency }) => currency === period.currency);
    const rooms = roomsOf(wallets, period, rows, isCorrected);
    const { grants, drawn, trueUps } = drawDown(claims, rooms, terms, timeUs);
    const compare = (kind: keyof typeof NAMES, subject: string, due: ReadonlyMap<string, Exact>): boolean =>
      findings.compare(
        "settledMismatch",
        { customer, period },
        [`${NAMES[kind]} ${subject}`, toDecimal(due.get(subject) ?? ZERO)],
        ["the invoices'", settledOf(rows, kind, subject)],
      );
    for (const grant of rooms.keys()) compare("grant", grant, grants);
    for (const term of terms) compare("drawn", term.id, drawn) && compare("trueUp", term.id, trueUps);
  }
}

function settledOf(rows: readonly SettledRow[], kind: SettledRow["kind"], subject: string): Decimal {
  return sumOf(rows, (row) => (row.kind === kind && row.subject === subject ? row.amount : 0n));
}

function lastCloses({ tx }: Page, customers: readonly string[]): Promise<LastClose[]> {
  return tx.query<LastClose>(
    `with cycles as (
       select * from periods where book = 0 and customer = any($1::text[]) and kind = 'cycle'
         and (closed_at is not null or not retired or owes or carried_facts > 0)),
     last as (select distinct on (customer) * from cycles where closed_at is not null
              order by customer, start_at desc, closed_at desc, end_at desc)
     select id, customer, customer in (
         select own.customer from cycles own join cycles carrier on carrier.id = own.billed_in
         where carrier.closed_at is null) as "isCorrected"
     from last where payer is null and customer not in (
       select customer from last join cycles other using (customer)
       where other.start_at <= last.start_at and (coalesce(other.closed_at, 'infinity') > last.closed_at
         or (other.id <> last.id and other.end_at > last.end_at))
       union select customer from cycles where closed_at is null and id in (select host_id from sections))`,
    [customers],
  );
}

/** What each grant had for members. For one that was revoked, or has paid for corrections since, it is what it paid them. */
function roomsOf(
  { grants }: Wallets,
  last: Period,
  rows: readonly SettledRow[],
  isCorrected: boolean,
): Map<string, Exact> {
  const closedUs = last.closedUs as number;
  const own = (grants.get(last.account.customer) ?? []).filter(
    ({ currency, createdUs }) => currency === last.currency && createdUs <= closedUs,
  );
  return new Map(
    own.map(({ id, amount, revokedUs, paid }) => {
      const left = decimal(amount) - sumOf(paid, ([us, sum]) => (us <= last.startUs ? decimal(sum) : 0n));
      const isFixed = isCorrected || revokedUs !== null;
      return [id, exact(max(settledOf(rows, "grant", id) + (isFixed ? 0n : left), 0n))];
    }),
  );
}

/** Credit notes take off a later fall in what they are against, as far as they reach, and give that back if it rises again. */
function checkAbsorbed(findings: Findings, { items, settled }: Contracts, { customer, periods }: Account): void {
  const rows = settled.get(customer) ?? [];
  for (const [family, notes] of grouped(items.get(customer) ?? [], ({ note }) => note?.family)) {
    let [credited, absorbed] = [0n, 0n];
    for (const { id, amount, note, period: seed } of family === undefined ? [] : notes) {
      const before = absorbed;
      credited -= amount;
      absorbed += settledOf(rows, "absorbed", id);
      if (!rows.some(({ kind, subject }) => subject === id && ["correction", "absorbed"].includes(kind))) continue;
      const fall = (note?.pending ?? 0n) - settledOf(rows, "correction", id);
      findings.compare(
        "settledMismatch",
        { customer, period: periods.find((each) => each.id === seed.id) },
        [`What the credit notes up to ${id} take off corrections`, max(min(before + fall, credited), 0n)],
        ["the invoices'", absorbed],
      );
    }
  }
}
