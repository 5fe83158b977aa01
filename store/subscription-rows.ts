import type { CustomerSubscription, Subscription } from "../domain/periods/subscription.js";
import { formatInstant, formatOptionalInstant } from "../domain/values/instant.js";
import type { Sql } from "../infra/db/database.js";
import { insertRows } from "../infra/db/rows.js";

/** In order of creation. */
export async function loadSubscriptions(sql: Sql, customers: readonly string[]): Promise<CustomerSubscription[]> {
  const rows = await sql.query<Subscription & { customer: string }>(
    `select customer, id, plan, start_at as "startUs", end_at as "endUs", timezone, created_at as "createdUs", negotiated
     from subscriptions where customer = any($1::text[]) order by position`,
    [customers],
  );
  return rows.map(({ customer, ...subscription }) => ({ customer, subscription }));
}

export async function saveSubscriptions(tx: Sql, entries: readonly CustomerSubscription[]): Promise<void> {
  await insertRows(
    tx,
    "subscriptions",
    entries,
    {
      id: ["uuid", ({ subscription }) => subscription.id],
      customer: ["text", ({ customer }) => customer],
      plan: ["text", ({ subscription }) => subscription.plan],
      start_at: ["timestamptz", ({ subscription }) => formatInstant(subscription.startUs)],
      end_at: ["timestamptz", ({ subscription }) => formatOptionalInstant(subscription.endUs)],
      timezone: ["text", ({ subscription }) => subscription.timezone],
      created_at: ["timestamptz", ({ subscription }) => formatInstant(subscription.createdUs)],
      negotiated: ["jsonb", ({ subscription }) => JSON.stringify(subscription.negotiated)],
    },
    "on conflict (id) do update set end_at = excluded.end_at, timezone = excluded.timezone, negotiated = excluded.negotiated, change = excluded.change",
  );
}
