import { type Decimal, decimal, formatInstant } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import { selectRows } from "../../../infra/db/rows.js";
import type { OfGrants, PayingFact, WalletRow } from "../wallet.js";

export const WALLET_COLUMNS = `id, customer, line_id as "lineId", epoch, lane, sequence, grant_id as "grantId", amount,
  created_at as "timeUs"`;

export function list(sql: Sql, of: OfGrants, pastId: number, isBack: boolean, limit: number): Promise<WalletRow[]> {
  return sql.query<WalletRow>(
    `select ${WALLET_COLUMNS} from wallet_transactions
     where customer = $1 and grant_id = any($2::text[]) and id ${isBack ? "<" : ">"} $3
     order by id ${isBack ? "desc" : "asc"} limit $4`,
    [of.customer, of.grantIds, pastId, limit],
  );
}

export function ofFacts(sql: Sql, facts: readonly PayingFact[]): Promise<WalletRow[]> {
  const given = selectRows(facts, {
    line_id: ["uuid", ({ lineId }) => lineId],
    lane: ["int", ({ lane }) => lane],
    sequence: ["bigint", ({ sequence }) => sequence],
  });
  // `offset 0` makes the join a lookup by index for each fact, whatever the statistics say.
  return sql.query<WalletRow>(
    `select t.* from (${given.sql}) f, lateral (
       select ${WALLET_COLUMNS} from wallet_transactions
       where line_id = f.line_id and sequence = f.sequence and lane = f.lane offset 0) t order by t.id`,
    given.params,
  );
}

export async function byDay(sql: Sql, of: OfGrants, startsUs: readonly number[]): Promise<Decimal[]> {
  const rows = await sql.query<DrawnDay>(
    `select width_bucket(created_at, $3::timestamptz[]) as rank, sum(amount) as amount from wallet_transactions
     where customer = $1 and grant_id = any($2::text[]) and created_at >= ($3::timestamptz[])[1] group by 1`,
    [of.customer, of.grantIds, startsUs.map((us) => formatInstant(us))],
  );
  return amountsOf(rows, startsUs);
}

export interface DrawnDay {
  /** From 1. */
  readonly rank: number;
  readonly amount: string;
}

export function amountsOf(rows: readonly DrawnDay[], startsUs: readonly number[]): Decimal[] {
  return startsUs.map((_, index) => decimal(rows.find(({ rank }) => rank === index + 1)?.amount ?? "0"));
}
