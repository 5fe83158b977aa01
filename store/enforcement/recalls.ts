import { sql } from "kysely";
import type { Books } from "../../domain/enforcement/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { membersOf } from "../contracts/index.js";

/**
 * Under the account's lock. Asks the nodes to give back these leases, or by default all that the customer's nodes can
 * still spend from. None of them is renewed.
 */
export async function recallLeases(tx: Sql, customer: string, ids?: readonly string[]): Promise<void> {
  if (ids?.length === 0) return;
  await builder(tx)
    .updateTable("leases")
    .set({ recalled_at: sql`clock_timestamp()` })
    .where("customer", "=", customer)
    .where(sql<boolean>`not settled and recalled_at is null`)
    .where((eb) => (ids ? eb("id", "=", anyOf(ids)) : sql<boolean>`not returned and not lapses`))
    .execute();
}

/** For a customer that waits for money which others in its tree have leased. */
export async function recallRivals(tx: Sql, { shared }: Books): Promise<void> {
  for (const rival of shared?.rivals ?? []) await recallLeases(tx, rival);
}

/** After a payer's money has shrunk. */
export async function recallInTree(tx: Sql, payer: string): Promise<void> {
  const tree = [payer, ...(await membersOf(tx, [payer]))];
  const holders = builder(tx).selectFrom("leases").select("customer").distinct().where("customer", "=", anyOf(tree));
  for (const { customer } of await holders.where(sql<boolean>`not settled`).execute()) await recallLeases(tx, customer);
}

export async function listRecalled(db: Sql, owner: string): Promise<string[]> {
  const own = builder(db).selectFrom("leases").select("id").where("owner", "=", owner);
  return (await own.where(sql<boolean>`recalled_at is not null and not settled`).execute()).map(({ id }) => id);
}
