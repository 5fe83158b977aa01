import { sql } from "kysely";
import type { Commitment } from "../../domain/contracts/index.js";
import { decimal, formatDecimal } from "../../domain/values/index.js";
import { anyOf, builder, instant, json } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";

/** In order of entry. */
export async function loadCommitments(db: Sql, customers: readonly string[]): Promise<Commitment[]> {
  const rows = await builder(db)
    .selectFrom("commitments")
    .select(["customer", "id", "type", "currency", "amount", "charges", "rollover"])
    .select(["start_at as startUs", "end_at as endUs", "created_at as createdUs"])
    .$narrowType<Pick<Commitment, "type" | "charges">>()
    .where("customer", "=", anyOf(customers))
    .orderBy("created_at")
    .orderBy("id")
    .execute();
  return rows.map((row) => ({ ...row, amount: decimal(row.amount), rollover: decimal(row.rollover) }));
}

export async function saveCommitment(tx: Sql, commitment: Commitment): Promise<void> {
  const { customer, id, type, currency, amount, startUs, endUs, charges, rollover, createdUs } = commitment;
  const times = { start_at: instant(startUs), end_at: instant(endUs), created_at: instant(createdUs) };
  const terms = { amount: formatDecimal(amount), rollover: formatDecimal(rollover), charges: charges && json(charges) };
  await builder(tx)
    .insertInto("commitments")
    .values({ customer, id, type, currency, ...times, ...terms })
    .execute();
  await markSettles(tx, customer);
}

/** Under the account's lock. */
export async function markSettles(tx: Sql, customer: string): Promise<void> {
  const account = builder(tx).updateTable("accounts").where("customer", "=", customer);
  await account.set({ settles: true }).where(sql<boolean>`not settles`).execute();
}
