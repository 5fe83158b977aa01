import type { Account, Grant, Journal, Line, Period } from "../../domain/accounts/index.js";
import {
  type Draw,
  entryLine,
  isEntry,
  type LineName,
  NOTHING,
  plus,
  type Valuation,
} from "../../domain/billing/index.js";
import { billedFactCount } from "../../domain/invoicing/index.js";
import { type Decimal, decimal, grouped } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { loadOtherDraws } from "../accounts/index.js";
import { agree, changeOf, historyIn, type OfPeriods, unstoredFacts, valuationOf } from "../history/index.js";

export function ofPeriods(periods: readonly Period[]): OfPeriods {
  return {
    customers: [...new Set(periods.map(({ account }) => account.customer))],
    periodIds: periods.map(({ id }) => id),
  };
}

/** What the facts of some periods add up to. */
export class RecordedFacts {
  /** By period id, then line id. */
  readonly #lines = new Map<string, Map<string, Valuation>>();
  /** By invoice id. */
  readonly #counts = new Map<string, number>();

  /** The lines that are entries, which no bill can give back. */
  readonly #entries: { readonly periodId: string; readonly name: LineName }[] = [];

  /** From the fact sink's sums. */
  static async stored(sql: Sql, periods: readonly Period[]): Promise<RecordedFacts> {
    const recorded = new RecordedFacts();
    for (const total of await historyIn(sql).totals.of(ofPeriods(periods))) {
      const { periodId, invoiceId, lineId, lineKind, group, charge } = total.scope;
      if (lineKind && isEntry(lineKind, group))
        recorded.#entries.push({ periodId, name: entryLine(lineKind, group, charge) });
      if (lineId !== null) recorded.#add({ periodId, invoiceId, lineId }, valuationOf(total), total.facts);
    }
    return recorded;
  }

  /** Adds those that are still in the outbox. Use the same snapshot, or `holdFactSink`. */
  async addUnstored(sql: Sql, periods: readonly Period[]): Promise<void> {
    const customers = new Set(ofPeriods(periods).customers);
    for await (const fact of unstoredFacts(sql)) {
      const { periodId, invoiceId, lineId, externalCustomerId } = fact;
      if (lineId !== null && customers.has(externalCustomerId))
        this.#add({ periodId, invoiceId, lineId }, changeOf(fact), 1);
    }
  }

  sumOf({ period, id }: Line): Valuation {
    return this.#lines.get(period.id)?.get(id) ?? NOTHING;
  }

  entriesOf({ id }: Period): LineName[] {
    return this.#entries.filter(({ periodId }) => periodId === id).map(({ name }) => name);
  }

  countBilledIn({ id }: Period): number {
    return this.#counts.get(id) ?? 0;
  }

  /** The ids of lines that are worth something, and that the period lacks. */
  linesLostFrom({ id, lines }: Period): string[] {
    const known = new Set([...lines.values()].map((line) => line.id));
    return [...(this.#lines.get(id) ?? [])].flatMap(([lineId, sum]) =>
      known.has(lineId) || agree(sum, NOTHING) ? [] : lineId,
    );
  }

  agreesWith(period: Period): boolean {
    return (
      (period.closedUs !== null || billedFactCount(period) === this.countBilledIn(period)) &&
      [...period.lines.values()].every((line) => agree(line.emitted, this.sumOf(line))) &&
      this.linesLostFrom(period).length === 0
    );
  }

  #add(of: { periodId: string; invoiceId: string; lineId: string }, change: Valuation, facts: number): void {
    const lines = this.#lines.get(of.periodId) ?? new Map<string, Valuation>();
    this.#lines.set(of.periodId, lines.set(of.lineId, plus(lines.get(of.lineId) ?? NOTHING, change)));
    this.#counts.set(of.invoiceId, (this.#counts.get(of.invoiceId) ?? 0) + facts);
  }
}

interface Paid extends Draw {
  readonly customer: string;
  readonly lineId: string;
}

async function readPaid(sql: Sql, by: "customer" | "line_id", values: readonly string[]): Promise<Paid[]> {
  if (values.length === 0) return [];
  const rows = await sql.query<Omit<Paid, "amount"> & { amount: string }>(
    `select t.* from unnest($1::${by === "customer" ? "text" : "uuid"}[]) given(value), lateral (
       select customer, line_id as "lineId", grant_id as "grantId", sum(amount) as amount, max(id) as last
       from wallet_amounts where ${by} = given.value group by 1, 2, 3 having sum(amount) <> 0) t order by last`,
    [values],
  );
  return rows.map((row) => ({ ...row, amount: decimal(row.amount) }));
}

/** What the wallet transactions of some accounts add up to. */
export class RecordedDraws {
  readonly #byLine: ReadonlyMap<string, readonly Paid[]>;
  readonly #byGrant: ReadonlyMap<string, readonly Paid[]>;

  private constructor(paid: readonly Paid[]) {
    this.#byLine = grouped(paid, ({ lineId }) => lineId);
    this.#byGrant = grouped(paid, ({ customer, grantId }) => `${customer}\0${grantId}`);
  }

  /**
   * For a check. The transactions of periods that are not loaded were checked when those closed, so their lines' sums
   * stand in for them. Only an account that then seems wrong has all its transactions read.
   */
  static async of(sql: Sql, accounts: readonly Account[]): Promise<RecordedDraws> {
    const lineIds = accounts.flatMap(({ periods }) =>
      periods.flatMap(({ lines }) => [...lines.values()].map(({ id }) => id)),
    );
    const sharing = accounts.filter(({ grants }) => grants.some(({ periodId }) => periodId === null));
    const paid: Paid[] = [
      ...(await readPaid(sql, "line_id", lineIds)),
      ...(await loadOtherDraws(sql, sharing)).map((draw) => ({ ...draw, lineId: "" })),
    ];
    const quick = new RecordedDraws(paid);
    const doubtful = new Set(accounts.filter((account) => !quick.agreesWith(account)).map(({ customer }) => customer));
    if (doubtful.size === 0) return quick;
    const others = paid.filter(({ customer }) => !doubtful.has(customer));
    return new RecordedDraws([...others, ...(await readPaid(sql, "customer", [...doubtful]))]);
  }

  /** Sets the account's grants and lines to what all its transactions say. */
  static async restore(tx: Sql, journal: Journal, account: Account): Promise<void> {
    const draws = new RecordedDraws(await readPaid(tx, "customer", [account.customer]));
    for (const grant of account.grants) journal.grants.add(Object.assign(grant, { used: draws.usedOf(grant) }));
    for (const { lines } of account.periods)
      for (const line of lines.values()) journal.lines.add(Object.assign(line, { draws: draws.drawsOf(line) }));
  }

  usedOf({ customer, id }: Grant): Decimal {
    return (this.#byGrant.get(`${customer}\0${id}`) ?? []).reduce((sum, { amount }) => sum + amount, 0n);
  }

  drawsOf({ id }: Line): Draw[] {
    return (this.#byLine.get(id) ?? []).map(({ grantId, amount }) => ({ grantId, amount }));
  }

  agreesWith({ grants, periods }: Account): boolean {
    const textOf = (draws: readonly Draw[]): string =>
      String(draws.map(({ grantId, amount }) => `${amount} ${grantId}`).sort());
    return (
      grants.every((grant) => grant.used === this.usedOf(grant)) &&
      periods.every(({ lines }) =>
        [...lines.values()].every((line) => textOf(line.draws) === textOf(this.drawsOf(line))),
      )
    );
  }
}
