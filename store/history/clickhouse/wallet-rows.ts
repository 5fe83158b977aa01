import { type Decimal, decimal } from "../../../domain/values/index.js";
import { among, anyOf, literal } from "../../../infra/clickhouse/clickhouse.js";
import type { Sql } from "../../../infra/db/database.js";
import * as inPostgres from "../postgres/wallet-rows.js";
import type { OfGrants, PayingFact, UnlikeSum, WalletRow } from "../wallet.js";
import { sourceIn } from "./progress.js";

const COLUMNS =
  "id, customer, line_id as lineId, epoch, lane, sequence, grant_id as grantId, amount, time_us as timeUs";

/** In a snapshot. It reads those of the customers' transactions that Postgres no longer has, if there are any. */
async function queryMoved<Row>(
  tx: Sql,
  customers: readonly string[],
  columns: string,
  where: string,
  rest = "",
): Promise<Row[]> {
  const ends = await tx.query<{ customer: string; id: number }>(
    "select customer, max(id) as id from moved_wallet_sums where customer = any($1::text[]) group by 1",
    [[...new Set(customers)]],
  );
  if (ends.length === 0) return [];
  const { clickhouse, extent } = await sourceIn(tx);
  const moved = anyOf(ends.map(({ customer, id }) => `customer = ${literal(customer)} and id <= ${id}`));
  return clickhouse.query<Row>(
    `select ${columns} from wallet_transactions final where ${moved} and ${extent.issued} and ${where} ${rest}`,
  );
}

export async function list(
  tx: Sql,
  of: OfGrants,
  pastId: number,
  isBack: boolean,
  limit: number,
): Promise<WalletRow[]> {
  const kept = await inPostgres.list(tx, of, pastId, isBack, limit);
  const where = `${among("grant_id", of.grantIds)} and id ${isBack ? "<" : ">"} ${pastId}`;
  const moved = await queryMoved<WalletRow>(
    tx,
    [of.customer],
    COLUMNS,
    where,
    `order by id ${isBack ? "desc" : "asc"} limit ${limit}`,
  );
  return (isBack ? [...kept, ...moved] : [...moved, ...kept]).slice(0, limit);
}

export async function ofFacts(tx: Sql, facts: readonly PayingFact[]): Promise<WalletRow[]> {
  const places = among(
    "concat(lane, '-', sequence)",
    facts.map(({ lane, sequence }) => `${lane}-${sequence}`),
  );
  const where = `${among(
    "sequence",
    facts.map(({ sequence }) => sequence),
  )} and ${places}`;
  const moved = await queryMoved<WalletRow>(
    tx,
    facts.map(({ customer }) => customer),
    COLUMNS,
    where,
  );
  return [...moved, ...(await inPostgres.ofFacts(tx, facts))].sort((a, b) => a.id - b.id);
}

export async function byDay(tx: Sql, of: OfGrants, startsUs: readonly number[]): Promise<Decimal[]> {
  const columns = `arrayCount(start -> start <= time_us, ${literal(startsUs)}) as rank, sum(wallet_transactions.amount) as amount`;
  const where = `${among("grant_id", of.grantIds)} and time_us >= ${startsUs[0] ?? 0}`;
  const moved = inPostgres.amountsOf(await queryMoved(tx, [of.customer], columns, where, "group by rank"), startsUs);
  return (await inPostgres.byDay(tx, of, startsUs)).map((amount, index) => amount + (moved[index] as Decimal));
}

type GrantSum = Record<"customer" | "grantId" | "amount", string>;

export async function unlikeSums(tx: Sql, customers: readonly string[]): Promise<UnlikeSum[]> {
  const sums = await tx.query<GrantSum>(
    `select customer, grant_id as "grantId", sum(amount) as amount from moved_wallet_sums
     where customer = any($1::text[]) group by 1, 2`,
    [customers],
  );
  const columns = "customer, grant_id as grantId, sum(wallet_transactions.amount) as amount";
  const moved = await queryMoved<GrantSum>(tx, customers, columns, "true", "group by customer, grant_id");
  const keyOf = ({ customer, grantId }: GrantSum): string => JSON.stringify([customer, grantId]);
  const amounts = new Map(moved.map((row) => [keyOf(row), decimal(row.amount)]));
  return sums
    .map((row) => ({ ...row, stored: amounts.get(keyOf(row)) ?? 0n, summed: decimal(row.amount) }))
    .filter(({ stored, summed }) => stored !== summed);
}
