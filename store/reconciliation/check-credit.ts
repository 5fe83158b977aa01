import type { Period } from "../../domain/accounts/index.js";
import { exact, hasMoney, type MeteredCycle, type Purse, toDecimal } from "../../domain/audit/index.js";
import { filterSchema } from "../../domain/metering/index.js";
import { type Decimal, decimal, grouped, max, sumOf } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import { historyIn } from "../history/index.js";
import type { Page } from "./books.js";
import { LAST_PLACES } from "./check-bill.js";
import type { CheckedLine } from "./check-lines.js";
import { type Contracts, payersIn, type SettledRow } from "./contracts.js";
import type { Findings } from "./discrepancy.js";

interface GrantRow {
  readonly customer: string;
  readonly id: string;
  readonly currency: string;
  readonly amount: string;
  readonly priority: number;
  readonly charges: string[] | null;
  readonly where: unknown;
  readonly revokedUs: number | null;
  readonly startUs: number | null;
  readonly endUs: number | null;
  readonly createdUs: number;
  /** What it has paid for each line, by the start of the line's period. */
  readonly paid: readonly (readonly [startUs: number, amount: string])[];
  /** The part of that which was for members, by the id of the invoice. */
  readonly forMembers: readonly SettledRow[];
}

/** The grants of a page's customers and their payers, apart from their plans' credit. */
export interface Wallets {
  readonly grants: ReadonlyMap<string, readonly GrantRow[]>;
  /**
   * The closed periods that were last settled after every earlier one, and before any later one closed. What the grants
   * had left for these follows from the books. For the others it depended on when a correction came.
   */
  readonly inTurn: ReadonlySet<string>;
}

export async function readWallets(page: Page, { settled }: Contracts): Promise<Wallets> {
  const { tx, customers } = page;
  const rows = await builder(tx)
    .selectFrom("grants")
    .select(["customer", "id", "currency", "amount", "priority", "charges", "where", "revoked_at as revokedUs"])
    .select(["start_at as startUs", "expires_at as endUs", "created_at as createdUs"])
    .$narrowType<{ charges: string[] | null }>()
    .where("customer", "=", anyOf([...customers, ...payersIn(page)]))
    .where("period_id", "is", null)
    .execute();
  if (rows.length === 0) return { grants: new Map(), inTurn: new Set() };
  const holders = [...new Set(rows.map(({ customer }) => customer))].filter((customer) => page.accounts.has(customer));
  const lines = grouped(await historyIn(tx).facts.linesOf(holders), ({ lineId }) => lineId);
  const sums = await builder(tx)
    .selectFrom("wallet_amounts")
    .select(({ fn }) => ["customer", "grant_id", "line_id", fn.sum<string>("amount").as("amount")])
    .where("customer", "=", anyOf(holders))
    .groupBy(["customer", "grant_id", "line_id"])
    .execute();
  const spent = grouped(sums, (sum) => `${sum.customer}\0${sum.grant_id}`);
  const paidBy = ({ customer, id }: Pick<GrantRow, "customer" | "id">): GrantRow["paid"] =>
    (spent.get(`${customer}\0${id}`) ?? []).flatMap(({ line_id, amount }) =>
      (lines.get(line_id as string) ?? []).map(({ periodStartUs }) => [periodStartUs, amount] as const),
    );
  const givenBy = ({ customer, id }: Pick<GrantRow, "customer" | "id">): SettledRow[] =>
    (settled.get(customer) ?? []).filter(({ kind, subject }) => kind === "grant" && subject === id);
  const grants = grouped(
    rows.map((row) => ({ ...row, paid: paidBy(row), forMembers: givenBy(row) })),
    ({ customer }) => customer,
  );
  const inTurn = await tx.query<{ id: string }>(
    `with own as (select * from periods where book = 0 and customer = any($1::text[]))
     select id from (
       select id, settled_at, max(settled_at) over (rows_of rows unbounded preceding) as earlier,
              min(closed_at) over (rows_of rows between 1 following and unbounded following) as later
       from (select p.id, p.customer, p.start_at, p.closed_at, coalesce(carrier.closed_at, 'infinity') as settled_at
             from own p left join own carrier on carrier.id = coalesce(p.billed_in, p.id) 
             where p.plan is not null or (p.kind = 'cycle' and p.owes)) settled
       window rows_of as (partition by customer order by start_at, settled_at desc)
     ) placed where settled_at < 'infinity' and earlier = settled_at and coalesce(later, 'infinity') >= settled_at`,
    [holders],
  );
  return { grants, inTurn: new Set(inTurn.map(({ id }) => id)) };
}

/** For a closed period whose bill before credit is right. One that was closed under earlier rules keeps its credit. */
export async function checkCredit(
  findings: Findings,
  wallets: Wallets,
  period: Period,
  lines: readonly CheckedLine[],
  metered: MeteredCycle | undefined,
): Promise<void> {
  if (period.variance !== null) return;
  const place = { customer: period.account.customer, period };
  const purses = ownPurses(wallets, period);
  if (metered === undefined || purses) {
    const paid = await metered?.pay(purses ?? []);
    const due = ["The rules' credit", paid ? toDecimal(paid.credit) : 0n] as const;
    findings.compare("creditMismatch", place, due, ["the invoice's", sumOf(lines, ({ credit }) => credit)]);
    return;
  }
  for (const [charge, own] of grouped(lines, (line) => line.charge)) {
    const cells = metered.costs.charges.find((cost) => cost.charge === charge)?.cells ?? [];
    const [most, drawn] = [sumOf(cells, ({ payable }) => toDecimal(payable)), sumOf(own, ({ wallet }) => wallet)];
    if (drawn <= most + LAST_PLACES) continue;
    findings.compare("creditMismatch", { ...place, charge }, ["The most that grants may pay", most], ["paid", drawn]);
  }
}

/** Those of a customer that may pay for a closed period. */
export function grantsFor({ grants }: Wallets, customer: string, period: Period): GrantRow[] {
  return (grants.get(customer) ?? []).filter(
    ({ currency, createdUs }) => currency === period.currency && createdUs <= (period.closedUs as number),
  );
}

/** Undefined where the books do not tell what the customer's grants had left for it. */
export function ownPurses(wallets: Wallets, period: Period): Purse[] | undefined {
  const grants = grantsFor(wallets, period.account.customer, period);
  return grants.length === 0 || wallets.inTurn.has(period.id)
    ? grants.map((grant) => purseOf(grant, period)).filter(hasMoney)
    : undefined;
}

/**
 * A grant that was revoked before the period was last settled has for it what it had paid of it. A correction does not
 * get what the period's invoice has given to members.
 */
export function purseOf(grant: GrantRow, period: Period): Purse {
  const { id, amount, priority, charges, where, revokedUs, startUs, endUs, createdUs, paid } = grant;
  const paidIn = (holds: (us: number) => boolean): Decimal =>
    sumOf(paid, ([us, sum]) => (holds(us) ? decimal(sum) : 0n));
  const given = sumOf(grant.forMembers, (row) => (row.periodId === period.id ? row.amount : 0n));
  const settling = period.account.periods.find((each) => each.id === period.billedIn) ?? period;
  const isRevoked = revokedUs !== null && revokedUs <= (settling.closedUs ?? Infinity);
  const left = isRevoked
    ? paidIn((us) => us === period.startUs) - given
    : decimal(amount) - paidIn((us) => us < period.startUs) - (settling === period ? 0n : given);
  return {
    id,
    priority,
    charges: charges ?? undefined,
    where: where === null ? undefined : filterSchema.parse(where),
    isRevoked,
    enteredUs: startUs === null ? createdUs : undefined,
    startUs: startUs ?? -Infinity,
    endUs: endUs ?? Infinity,
    left: exact(max(left, 0n)),
  };
}
