import { type Claim, type Commitment, exact } from "../../domain/audit/index.js";
import type { Item, Settled } from "../../domain/contracts/index.js";
import { type Decimal, decimal, grouped, sumOf } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { itemsOfCustomers, loadCommitments } from "../contracts/index.js";
import type { Page } from "./books.js";

export interface SettledRow extends Settled {
  readonly periodId: string;
  readonly reachUs: number;
}

export interface SectionRow {
  readonly id: string;
  readonly hostId: string;
  readonly customer: string;
  readonly total: Decimal;
  readonly corrections: Decimal;
  readonly factCount: number;
}

type Lists<Row> = ReadonlyMap<string, readonly Row[]>;

/** What a page's customers have signed for, and what closes have recorded of it. */
export interface Contracts {
  /** By customer, in order of entry. */
  readonly items: Lists<Item>;
  readonly settled: Lists<SettledRow>;
  /** By the id of the period whose usage they are. */
  readonly pots: Lists<Claim>;
  /** By the id of the member's period, and by that of the payer's. */
  readonly sections: ReadonlyMap<string, SectionRow>;
  readonly hosted: Lists<SectionRow>;
  /** Those of a customer or of a payer, as they stood at a time: less what the credit notes up to `notedUs` took back. */
  commitmentsOf(customer: string, timeUs: number, notedUs?: number): Commitment[];
}

export const payersIn = ({ periods }: Page): string[] => [...new Set(periods.flatMap(({ payer }) => payer ?? []))];

export async function readContracts(page: Page): Promise<Contracts> {
  const { tx, customers, periods } = page;
  const ids = periods.filter(({ closedUs }) => closedUs !== null).map(({ id }) => id);
  const items = grouped(await itemsOfCustomers(tx, customers), ({ customer }) => customer);
  const commitments = grouped(await loadCommitments(tx, [...customers, ...payersIn(page)]), ({ customer }) => customer);
  const settled = await builder(tx)
    .selectFrom("settled")
    .select(["customer", "period_id as periodId", "kind", "subject", "reach_at as reachUs", "amount"])
    .$narrowType<Pick<Settled, "kind">>()
    .where("customer", "=", anyOf(customers))
    .execute();
  const sections = await readSections(tx, ids);
  return {
    items,
    settled: grouped(
      settled.map((row) => ({ ...row, amount: decimal(row.amount) })),
      ({ customer }) => customer,
    ),
    pots: grouped(await readPots(tx, "period_id", ids), ({ key }) => key),
    sections: new Map(sections.map((row) => [row.id, row])),
    hosted: grouped(sections, ({ hostId }) => hostId),
    commitmentsOf: (customer, timeUs, notedUs = timeUs) =>
      (commitments.get(customer) ?? [])
        .filter(({ createdUs }) => createdUs <= timeUs)
        .map(({ type, amount, charges, rollover, ...term }) => {
          const takenBack = sumOf(items.get(customer) ?? [], ({ note, createdUs }) =>
            note?.takesBack?.commitment === term.id && createdUs <= notedUs ? note.takesBack.amount : 0n,
          );
          const money = { amount: exact(amount - takenBack), rollover: exact(rollover) };
          return { ...term, ...money, isPrepaid: type === "prepaid", charges: charges ?? undefined };
        }),
  };
}

/** `reachUs` is the latest end of the customer's own cycles that added to it, or 0. */
export async function readPots(
  tx: Sql,
  by: "payer" | "period_id",
  keys: readonly string[],
): Promise<(Claim & { key: string; reachUs: number })[]> {
  const rows = await tx.query<Omit<Claim, "amount"> & { key: string; amount: string; reachUs: number | null }>(
    `select ${by} as key, from_at as "fromUs", commitment, grants, sum(amount) as amount,
            max(reach_at) filter (where start_at is not null) as "reachUs"
     from pots where ${by} = any($1::${by === "payer" ? "text" : "uuid"}[]) group by 1, 2, 3, 4`,
    [keys],
  );
  return rows.map((row) => ({ ...row, amount: exact(row.amount), reachUs: row.reachUs ?? 0 }));
}

async function readSections(tx: Sql, ids: readonly string[]): Promise<SectionRow[]> {
  const rows = await builder(tx)
    .selectFrom("sections")
    .select(["period_id as id", "host_id as hostId", "customer", "total", "corrections", "fact_count as factCount"])
    .$narrowType<{ corrections: [string, string][] }>()
    .where((eb) => eb.or([eb("period_id", "=", anyOf(ids)), eb("host_id", "=", anyOf(ids))]))
    .execute();
  return rows.map((row) => {
    return { ...row, total: decimal(row.total), corrections: sumOf(row.corrections, ([, by]) => decimal(by)) };
  });
}
