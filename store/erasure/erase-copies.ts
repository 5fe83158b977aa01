import type { Sql } from "../../infra/db/database.js";

/** Of a customer and of a budget. The present `billing` stays on the account, for its invoices. */
const ERASED_FIELDS = "'{name,metadata,billing,where}'::text[]";
const OF_CUSTOMER = "('customer', 'budget')";

/** Of a row `c` of `ledger_changes`: its image, with a JSON column changed by an operator or two. */
const changed = (column: string, change: string): string =>
  `jsonb_build_object('${column}', ((image->>'${column}')::jsonb ${change})::text)`;

export async function eraseFromAuditLog(tx: Sql, customer: string): Promise<void> {
  await tx.query(
    `update act_changes set before = (before::jsonb - ${ERASED_FIELDS})::json, after = (after::jsonb - ${ERASED_FIELDS})::json
     where customer = $1 and kind in ${OF_CUSTOMER}`,
    [customer],
  );
}

/** The database's copy of the entries up to the customer's last erasure. The account as that left it stands. */
export async function eraseFromLedger(tx: Sql, customer: string): Promise<void> {
  await tx.query(
    `with last as (
       select max(sequence) as sequence from ledger_changes join ledger_entries on id = entry
       where name = 'erasures' and image->>'customer' = $1
     ), standing as (
       select max(e.sequence) as sequence from ledger_changes join ledger_entries e on id = entry, last
       where name = 'accounts' and image->>'customer' = $1 and e.sequence <= last.sequence)
     update ledger_changes c set image = image || case name
         when 'accounts' then ${changed("profile", `- ${ERASED_FIELDS}`)}
         when 'budgets' then '{"filter": "{}"}'
         when 'periods' then '{"variance": null}'
         else ${changed("before", `- ${ERASED_FIELDS}`)} || ${changed("after", `- ${ERASED_FIELDS}`)} end
     from ledger_entries e, last, standing
     where e.id = c.entry and image->>'customer' = $1 and (
       name = 'accounts' and e.sequence < standing.sequence
       or e.sequence <= last.sequence and (name = 'budgets' or name = 'periods' and image->>'variance' is not null
         or name = 'act_changes' and image->>'kind' in ${OF_CUSTOMER}))`,
    [customer],
  );
}

/** The conditions on properties of the voids that concerned this customer alone. What takes their place matches nothing. */
export async function eraseVoidFilters(tx: Sql, customer: string): Promise<void> {
  const nothing = `'{"erased": ["erased"]}'`;
  // Also those that have lost it already: a recovery brings back their earlier copies.
  const jobs = await tx.query<{ id: string }>(
    `select id from replay_jobs where (request->'voidFilter'->'where')::jsonb not in ('{}', 'null')
       and created_at <= (select erased_at from erasures where customer = $1)
       and (request->>'customer' = $1 or json_array_length(void_scope->'spans') = 1 and void_scope->'spans'->0->>'customer' = $1)`,
    [customer],
  );
  if (jobs.length === 0) return;
  const ids = [jobs.map(({ id }) => id)];
  await tx.query(
    `update replay_jobs set request = jsonb_set(request::jsonb, '{voidFilter,where}', ${nothing})::json
     where id::text = any($1::text[]) and (request->'voidFilter'->'where')::jsonb <> ${nothing}`,
    ids,
  );
  const path = "#- '{request,voidFilter,where}'";
  await tx.query(
    `update act_changes set before = (before::jsonb ${path})::json, after = (after::jsonb ${path})::json
     where kind = 'replay' and id = any($1::text[])`,
    ids,
  );
  await tx.query(
    "update idempotency_keys set result = (result::jsonb #- '{filter,where}')::json where result->>'jobId' = any($1::text[])",
    ids,
  );
  await tx.query(
    `update ledger_changes set image = image || case name
         when 'replay_jobs' then jsonb_build_object('request', jsonb_set((image->>'request')::jsonb, '{voidFilter,where}', ${nothing})::text)
         when 'idempotency_keys' then ${changed("result", "#- '{filter,where}'")}
         else ${changed("before", path)} || ${changed("after", path)} end
     where case when name = 'idempotency_keys' then (image->>'result')::json->>'jobId'
                when name in ('replay_jobs', 'act_changes') then image->>'id' end = any($1::text[])`,
    ids,
  );
}

/** What was worked out from the customer's erased cycles, and names their groups or has digests of their values. */
export async function eraseFromReports(tx: Sql, customer: string): Promise<void> {
  const erased = "select id from periods where book = 0 and customer = $1 and erased";
  await tx.query(
    `delete from unique_values where line_id in (select id from lines where book = 0 and period_id in (${erased}))`,
    [customer],
  );
  await tx.query(
    `update replay_diffs set document = jsonb_set(document::jsonb, '{lines}', (
       select jsonb_agg(case when line->>'kind' = 'usage' then line || '{"group": {}}' else line end order by place)
       from jsonb_array_elements(document::jsonb->'lines') with ordinality as given(line, place)))::json
     where customer = $1 and period_id in (${erased})`,
    [customer],
  );
  // The other system's lines are named as it pleases.
  await tx.query(
    `update shadow_periods set document = (document::jsonb || '{"lines": []}')::json where document->>'customer' = $1`,
    [customer],
  );
}

/** A webhook's copy of an invoice goes once it has been delivered, or given up. A member's lines are on its payer's. */
export async function markDeliveries(tx: Sql, customer: string): Promise<void> {
  await tx.query(
    "update webhook_deliveries set erased = true where type = 'invoice.finalized' and strpos(body, $1) > 0",
    [`"customer":${JSON.stringify(customer)}`],
  );
}

export async function dropErasedDeliveries(db: Sql): Promise<void> {
  await db.query("delete from webhook_deliveries where erased and status <> 'pending'");
}
