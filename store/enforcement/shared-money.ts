import { sql } from "kysely";
import { type Books, type SharedMoney, sharedMoneyOf } from "../../domain/enforcement/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { membersOf } from "../contracts/index.js";
import { settlerOf } from "../invoicing/index.js";
import type { Needs } from "../needs.js";

/**
 * The leases of one tree take turns here, after their own account's lock, and take no account's after it. Rating goes
 * on meanwhile, so what is held is read before what is rated: a unit that moves between them counts twice, never not.
 */
export async function readSharedMoney(
  runtime: Needs<"catalogs">,
  tx: Sql,
  { customer, payer, timeUs }: { readonly customer: string; readonly payer: string; readonly timeUs: number },
  booksOf: (customer: string) => Promise<Books>,
): Promise<SharedMoney> {
  await tx.query("select pg_advisory_xact_lock(hashtext(current_schema()), hashtext($1))", [payer]);
  const tree = [payer, ...(await membersOf(tx, [payer]))].filter((each) => each !== customer);
  const holders = builder(tx).selectFrom("leases").select("customer").distinct().where("customer", "=", anyOf(tree));
  const others: Books[] = [];
  for (const holder of await holders.where(sql<boolean>`not settled`).execute())
    others.push(await booksOf(holder.customer));
  for (;;) {
    const before = await closesOf(tx, payer);
    const settler = await settlerOf(runtime, tx, payer);
    if (before !== (await closesOf(tx, payer))) continue;
    return sharedMoneyOf(
      { customer: payer },
      settler?.grants() ?? [],
      settler?.standings(timeUs) ?? [],
      others,
      timeUs,
    );
  }
}

/** It changes when a close moves usage from the drafts to the record. */
async function closesOf(tx: Sql, payer: string): Promise<string | undefined> {
  const [row] = await tx.query<{ stamp: string }>(
    `select concat((select count(*) from pots where payer = $1), ' ', (select count(*) from settled where customer = $1)) as stamp`,
    [payer],
  );
  return row?.stamp;
}
