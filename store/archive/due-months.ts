import { formatInstant } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import type { Month } from "./manifest.js";

/** Its rows before `untilUs` may go. */
export interface DueMonth extends Month {
  readonly untilUs: number;
}

export interface DueQuery {
  readonly customers: readonly string[];
  /** A period must have ended by then. */
  readonly endedByUs: number;
  /** A month that was thawed since then stays. */
  readonly thawedByUs: number;
}

/** Whether the invoice that has the period `p` is not final yet. A member's is its payer's. */
const isPending = (p: string): string => `(${p}.closed_at is null
  or exists (select from awaited_invoices a where a.id = ${p}.id)
  or exists (select from sections s where s.period_id = ${p}.id and (
    exists (select from awaited_invoices a where a.id = s.host_id)
    or not exists (select from periods h where h.book = 0 and h.id = s.host_id and h.closed_at is not null))))`;

/**
 * The months that have rows to move. A month goes up to the end of its last period that is old and final, with all its
 * corrections, and no further than the start of one that is not. A customer whom a replay is rebuilding has none.
 */
export function dueMonths(sql: Sql, { customers, endedByUs, thawedByUs }: DueQuery): Promise<DueMonth[]> {
  return sql.query<DueMonth>(
    `with own as (
       select p.customer, start_at, end_at, end_at <= $2 and not ${isPending("p")} and not exists (
         select from periods c where c.book = 0 and c.id = p.billed_in and ${isPending("c")}) as may_go
       from unnest($1::text[]) given(customer), lateral (
         select * from periods where book = 0 and customer = given.customer and start_at < $2 offset 0) p
       where closed_at is not null or not retired or carried_facts > 0 or owes
     ), months as (
       select customer, month at time zone 'UTC' as month, least(
         (month + interval '1 month') at time zone 'UTC', max(end_at) filter (where may_go), min(start_at) filter (where not may_go)) as until_at
       from own, generate_series(date_trunc('month', greatest(start_at, 'epoch') at time zone 'UTC'),
         least(greatest(start_at, end_at - interval '1 microsecond'), $2) at time zone 'UTC', interval '1 month') month
       group by customer, month.month having bool_or(may_go)
     )
     select customer, month as "monthUs", due.until_at as "untilUs" from months due left join archived_months m using (customer, month)
     where due.until_at > month and coalesce(m.thawed_at <= $3, true)
       and (m.until_at is null or due.until_at > m.until_at or (due.until_at = m.until_at and m.state <> 'archived'))
       and customer not in (select customer from replay_accounts where stage in ('rewinding', 'building', 'compared'))
     order by 2, 1`,
    [customers, formatInstant(endedByUs), formatInstant(thawedByUs)],
  );
}
