import { type Expression, sql } from "kysely";
import type { Invoice } from "../../domain/invoicing/index.js";
import { anyOf, builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { InvoiceRef } from "./invoices.js";

function live(ids: readonly string[]): Expression<boolean> {
  return sql`book = 0 and id = ${anyOf(ids)}`;
}

export async function liveAmong(db: Sql, ids: readonly string[]): Promise<Set<string>> {
  return new Set((await builder(db).selectFrom("periods").select("id").where(live(ids)).execute()).map(({ id }) => id));
}

/** In the order in which they close. */
export function openAmong(db: Sql, ids: readonly string[]): Promise<InvoiceRef[]> {
  const open = builder(db).selectFrom("periods").where(live(ids)).where("closed_at", "is", null);
  const inOrder = open.orderBy("end_at").orderBy("start_at").orderBy("id");
  return inOrder.select(["id", "customer", "start_at as startUs"]).execute();
}

export async function closeEmptyRetired(db: Sql, ids: readonly string[], closedUs: number): Promise<void> {
  const close = builder(db).updateTable("periods").where(live(ids)).set("closed_at", instant(closedUs));
  await close.where(sql<boolean>`closed_at is null and retired and carried_facts = 0 and not owes`).execute();
}

/** Asks for these periods to be finalized, each as of its own end. */
export async function requestAtTheirEnds(db: Sql, periods: readonly InvoiceRef[]): Promise<void> {
  const ids = periods.map(({ id }) => id);
  await builder(db)
    .insertInto("finalize_requests")
    .columns(["period_id", "requested_at"])
    .expression(builder(db).selectFrom("periods").select(["id", "end_at"]).where(live(ids)))
    .onConflict((conflict) => conflict.column("period_id").doUpdateSet({ requested_at: sql`excluded.requested_at` }))
    .execute();
}

export function invoicesNumbered(
  db: Sql,
  numbers: readonly number[],
): Promise<(InvoiceRef & { number: number; document: Invoice })[]> {
  return builder(db)
    .selectFrom("invoices as i")
    .innerJoin("periods as p", (join) => join.on("p.book", "=", sql.lit(0)).onRef("p.id", "=", "i.id"))
    .select(["i.id", "p.customer", "p.start_at as startUs", "number", "document"])
    .$narrowType<{ document: Invoice }>()
    .where("number", "=", anyOf(numbers))
    .orderBy("number")
    .execute();
}

/** After numbered invoices were written back, up to this number. Those that are final already are dropped. */
export async function resumeNumbering(tx: Sql, last: number): Promise<void> {
  const isFinal = sql<boolean>`exists (select from invoices i where i.id = n.id)`;
  await builder(tx).deleteFrom("numbered_invoices as n").where(isFinal).execute();
  await builder(tx).updateTable("invoice_counter").set("last_number", sql`greatest(last_number, ${last})`).execute();
}
