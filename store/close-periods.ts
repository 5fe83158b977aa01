import type { Period } from "../domain/accounts/period.js";
import { billedFactCount, closePeriod } from "../domain/invoicing/close-period.js";
import { formatInstant, formatOptionalInstant } from "../domain/values/instant.js";
import type { Sql } from "../infra/db/database.js";
import { insertRows } from "../infra/db/rows.js";
import { changeAccounts } from "./change-accounts.js";
import type { InvoiceRef } from "./invoices.js";
import type { Runtime } from "./runtime.js";

/** What may be closed once the rater has passed a barrier. It must be fixed before that barrier is read. */
export interface CloseScope {
  /** The periods that close by themselves and had ended by this time; null for none of them. */
  readonly endedByUs: number | null;
  readonly requestedIds: readonly string[];
}

const CLOSABLE = "p.book = 0 and p.closed_at is null and (not p.retired or p.carried_facts > 0)";

function changingSubscriptions(statuses: string): string {
  return `select request->>'customer' from replay_jobs where status in (${statuses}) and request->'subscription' is not null`;
}
const UNDER_WAY = "'queued', 'running', 'ready', 'promoting'";

/** A request waits for a subscription change that is under way, but overrules a failed one and a set-aside account. */
function selectDue(filter: string): string {
  return `select id, customer, start_at as "startUs" from (
      select p.id, p.customer, p.start_at, p.end_at from periods p join accounts a on a.customer = p.customer
      where ${CLOSABLE} and ${filter} and p.closes_by_itself and p.end_at <= $1 and a.set_aside is null
        and coalesce(a.opens_at > p.start_at, true)
        and p.customer not in (${changingSubscriptions(`${UNDER_WAY}, 'failed'`)})
      union
      select p.id, p.customer, p.start_at, p.end_at from finalize_requests r join periods p on p.id = r.period_id
      where ${CLOSABLE} and ${filter} and r.period_id = any($2::uuid[]) and p.end_at <= r.requested_at
        and p.customer not in (${changingSubscriptions(UNDER_WAY)})
    ) due order by end_at, start_at, id`;
}

/** Earliest end first, so each customer's are in order. */
export function findDue(sql: Sql, scope: CloseScope, except: readonly string[], limit: number): Promise<InvoiceRef[]> {
  return sql.query<InvoiceRef>(`${selectDue("p.customer <> all($3::text[])")} limit $4`, [
    formatOptionalInstant(scope.endedByUs),
    scope.requestedIds,
    except,
    limit,
  ]);
}

/**
 * Closes, in one transaction, those of the periods that are still due under their accounts' locks. The caller has
 * seen the rater pass a barrier that it read after fixing the scope.
 */
export function closePeriods(runtime: Runtime, scope: CloseScope, refs: readonly InvoiceRef[]): Promise<void> {
  const customers = [...new Set(refs.map(({ customer }) => customer))];
  const fromUs = Math.min(...refs.map(({ startUs }) => startUs));
  return runtime.db.transaction((tx) =>
    changeAccounts(runtime, tx, { customers, fromUs }, async (journal, accounts) => {
      const due = await tx.query<InvoiceRef>(selectDue("p.id = any($3::uuid[])"), [
        formatOptionalInstant(scope.endedByUs),
        scope.requestedIds,
        refs.map(({ id }) => id),
      ]);
      const periods = due.map(
        ({ id, customer }) => accounts.get(customer)?.periods.find((period) => period.id === id) as Period,
      );
      for (const period of periods) closePeriod(journal, period);
      await insertRows(tx, "awaited_invoices", periods, {
        id: ["uuid", (period) => period.id],
        customer: ["text", (period) => period.account.customer],
        start_at: ["timestamptz", (period) => formatInstant(period.startUs)],
        fact_count: ["bigint", billedFactCount],
      });
      await tx.query("delete from finalize_requests where period_id = any($1::uuid[])", [due.map(({ id }) => id)]);
    }),
  );
}
