import { sql } from "kysely";
import { z } from "zod";
import { instantSchema } from "../../domain/documents/index.js";
import type { Invoice } from "../../domain/invoicing/index.js";
import { formatInstant, isUuid } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import type { Needs } from "../needs.js";
import { HELD_CUSTOMERS } from "../replay/index.js";
import { buildDrafts } from "./drafts.js";
import { CLOSABLE, HAS_OWN_CLOSE } from "./due-periods.js";

export type HeldDraft = Pick<
  Invoice,
  "id" | "customer" | "periodStart" | "periodEnd" | "currency" | "total" | "unratedEvents"
> & { readonly reason: string };

/** The drafts that will not be finalized until somebody acts, earliest end first, and how many there are. */
export function listHeldDrafts(
  runtime: Needs<"catalogs" | "db">,
  { cursor, limit }: PageRequest,
): Promise<Page<HeldDraft> & { count: number }> {
  const last = readCursor(cursor, z.tuple([instantSchema, z.string().refine(isUuid)]));
  // A member's cycle holds the first of its payer's that reaches its end.
  const held = sql<{ id: string; customer: string; end_at: number; replay: string | null }>`(
    with stopped as (
      select customer, reason as replay from (${sql.raw(HELD_CUSTOMERS)}) replays where failed
      union all select customer, null from accounts where set_aside is not null),
    causes as (
      select p.*, null as replay from periods p where ${CLOSABLE} and p.invoiced and p.held is not null
      union all select p.*, replay from stopped join periods p using (customer) where ${CLOSABLE} and p.invoiced)
    select id, customer, end_at, max(replay) as replay from (
      select id, customer, end_at, replay from causes p where ${HAS_OWN_CLOSE}
      union all
      select host.*, m.replay from causes m, lateral (
        select id, customer, end_at from periods p
        where ${CLOSABLE} and p.customer = m.payer and p.kind = 'cycle' and p.currency = m.currency and p.end_at >= m.end_at
        order by p.end_at limit 1) host
      where m.payer is not null and m.kind = 'cycle') drafts
    group by id, customer, end_at)`.as("held");
  return runtime.db.transaction(
    async (tx) => {
      const all = builder(tx).selectFrom(held);
      const rest = last ? all.where(sql<boolean>`(end_at, id) > (${instant(last[0])}, ${last[1]}::uuid)`) : all;
      const rows = await rest
        .selectAll()
        .orderBy("end_at")
        .orderBy("id")
        .limit(limit + 1)
        .execute();
      const page = pageOf(rows, limit, ({ end_at, id }) => [formatInstant(end_at), id]);
      const drafts = await buildDrafts(runtime, tx, page.data);
      const data = page.data.map(({ id, replay }): HeldDraft => {
        const {
          customer,
          periodStart,
          periodEnd,
          currency,
          total,
          unratedEvents,
          held: why,
        } = drafts.get(id) as Invoice;
        const reason = why ?? replay ?? "A cycle in the account tree is held";
        return { id, customer, periodStart, periodEnd, currency, total, unratedEvents, reason };
      });
      const { count } = await all.select(sql<number>`count(*)`.as("count")).executeTakeFirstOrThrow();
      return { data, next: page.next, count };
    },
    { snapshot: true },
  );
}
