import { type AliasedRawBuilder, type RawBuilder, sql } from "kysely";
import { graceBeganUs } from "../../domain/invoicing/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Needs } from "../needs.js";
import { HELD_CUSTOMERS } from "../replay/index.js";
import { CLOSABLE, HAS_OWN_CLOSE } from "./due-periods.js";

/** Of a row `p` of `periods`. */
async function pastGrace({ db, catalogs, clock }: Needs<"catalogs" | "clock" | "db">): Promise<RawBuilder<boolean>> {
  const beganUs = graceBeganUs((await catalogs.load(db)).current?.catalog, clock.nowUs());
  return sql`p.closes_by_itself and p.end_at <= ${instant(beganUs)}`;
}

/** The customer of each invoice that should be final by now, held or not. */
function dueInvoices(ended: RawBuilder<boolean>): AliasedRawBuilder<{ customer: string; closed: boolean }, "due"> {
  return sql<{ customer: string; closed: boolean }>`(
    select customer, false as closed from periods p where ${CLOSABLE} and ${HAS_OWN_CLOSE} and ${ended}
    union all
    select p.customer, false from finalize_requests r join periods p on p.book = 0 and p.id = r.period_id
    where p.closed_at is null and not coalesce(${ended}, false)
    union all
    select customer, true from awaited_invoices)`.as("due");
}

export async function countDueInvoices(runtime: Needs<"catalogs" | "clock" | "db">): Promise<number> {
  const due = builder(runtime.db).selectFrom(dueInvoices(await pastGrace(runtime)));
  return (await due.select(sql<number>`count(*)`.as("count")).executeTakeFirstOrThrow()).count;
}

/** What holds only some of the due invoices, in words that name no customer. */
export async function customerHolds(runtime: Needs<"catalogs" | "clock" | "db">): Promise<string[]> {
  const ended = await pastGrace(runtime);
  const held = sql<{ customer: string; reason: string }>`(
    select customer, reason from (${sql.raw(HELD_CUSTOMERS)}) replays
    union all
    select customer, 'An account is set aside, and "meterline lanes list" names it' from accounts where set_aside is not null
    union all
    select customer, 'A draft is held, and says why in its field "held"' from periods p
    where ${CLOSABLE} and ${ended} and held is not null and invoiced)`;
  const rows = await builder(runtime.db)
    .selectFrom(dueInvoices(ended))
    .innerJoin(held.as("held"), "held.customer", "due.customer")
    .select(["reason", sql<number>`count(distinct due.customer)`.as("count")])
    .where("closed", "=", sql.lit(false))
    .groupBy("reason")
    .orderBy("reason")
    .execute();
  return rows.map(({ reason, count }) => `${reason} (${count} ${count === 1 ? "customer" : "customers"})`);
}
