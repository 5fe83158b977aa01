/** How the audit log shows a table's rows. Each is an expression on the row `t`. */
interface Shown {
  readonly kind: string;
  readonly id: string;
  readonly customer?: string;
  readonly invoice?: string;
  /** Nothing else of the row reaches the log. */
  readonly fields: Readonly<Record<string, string>>;
  readonly on?: string;
  /** A query for what was there before the row `new` was inserted. */
  readonly replaces?: string;
}

const time = (column: string): string => `act_time(t.${column})`;
const imageOf = (fields: Shown["fields"]): string =>
  `json_build_object(${Object.entries(fields).map(([name, value]) => `'${name}', ${value}`)})`;
const amount = (column: string): string => `trim_scale(t.${column})::text`;

/** Notes each row that an act changes, in the transaction that changes it. A later migration may call it again. */
export function audited(table: string, shown: Shown): string[] {
  const { kind, id, customer = "null", invoice = "null", fields, on = "insert or update or delete" } = shown;
  const image = imageOf(fields);
  return [
    `create or replace function act_on_${table}() returns trigger language plpgsql set search_path from current as $$
     declare t record; was json; becomes json;
     begin
       if tg_op = 'INSERT' then was = (${shown.replaces ?? "null"}); else t = old; was = ${image}; end if;
       if tg_op <> 'DELETE' then t = new; becomes = ${image}; end if;
       perform act_change('${kind}', (${id})::text, (${customer})::text, (${invoice})::text, was, becomes);
       return null;
     end $$`,
    `drop trigger if exists act on ${table}`,
    `create trigger act after ${on} on ${table} for each row
     when (current_setting('meterline.act', true) <> '') execute function act_on_${table}()`,
  ];
}

const subscriptionOf = (row: string): Shown["fields"] => ({
  id: `${row}.id`,
  plan: `${row}.plan`,
  start: `act_time(${row}.start_at)`,
  end: `act_time(${row}.end_at)`,
  timezone: `${row}.timezone`,
  terms: `${row}.negotiated`,
});
const lineageOf = (row: string): string => `case when ${row}.negotiated->'member' is not null then 'member'
  when ${row}.negotiated->>'addOn' = 'true' then coalesce(${row}.amends, ${row}.id)::text else '' end`;

const OWN = { id: "t.id", customer: "t.customer" };

/** The audit log, links to the portal, and the spend alerts that customers set. */
export const portal: readonly string[] = [
  `create table acts (
     id uuid primary key,
     position bigint generated always as identity,
     acted_at timestamptz not null,
     actor text not null,
     key_id uuid,
     action text not null
   )`,
  "create index on acts (position)",
  "create index on acts (md5(actor), position)",
  `create table act_changes (
     act uuid,
     position bigint generated always as identity,
     kind text not null,
     id text not null,
     customer text,
     invoice text,
     before json,
     after json,
     primary key (act, position)
   )`,
  "create index on act_changes (id)",
  "create index on act_changes (customer)",
  "create index on act_changes (invoice) where invoice is not null",

  `create function act_time(instant timestamptz) returns text language sql stable as $$
   select regexp_replace(to_char(instant at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US'), '\\.0+$|000$', '') || 'Z' $$`,
  // An act that changes nothing leaves no row.
  `create function act_change(kind text, thing text, customer text, invoice text, was json, becomes json) returns void
   language plpgsql as $$
   declare given json := current_setting('meterline.act');
   begin
     if was::text is not distinct from becomes::text then return; end if;
     insert into acts (id, acted_at, actor, key_id, action)
     select (given->>'id')::uuid, (given->>'time')::timestamptz, given->>'actor', (given->>'keyId')::uuid, given->>'action'
     where not exists (select from acts where id = (given->>'id')::uuid) on conflict do nothing;
     insert into act_changes (act, kind, id, customer, invoice, before, after)
     values ((given->>'id')::uuid, kind, thing, customer, invoice, was, becomes);
   end $$`,

  `create table portal_links (
     id uuid primary key default gen_random_uuid(),
     hash text not null unique,
     customer text collate "C" not null,
     dimensions jsonb not null,
     created_at timestamptz not null,
     expires_at timestamptz not null,
     revoked_at timestamptz
   )`,
  "create index on portal_links (customer, created_at, id)",
  `create table spend_alerts (
     customer text collate "C" primary key,
     amount numeric not null,
     currency text not null,
     created_at timestamptz not null
   )`,

  ...audited("accounts", {
    kind: "customer",
    id: "t.customer",
    customer: "t.customer",
    on: "insert or update of profile, parent",
    fields: {
      name: "t.profile->'name'",
      metadata: "coalesce(t.profile->'metadata', '{}')",
      enforcement: "coalesce(t.profile->'enforcement', '{}')",
      billing: "coalesce(t.profile->'billing', '{}')",
      parent: "t.parent",
    },
  }),
  ...audited("api_keys", {
    kind: "key",
    id: "t.id",
    fields: { name: "t.name", scopes: "t.scopes", revokedAt: time("revoked_at") },
  }),
  // The documents never change, so the log reads them where they are.
  ...audited("catalog_versions", {
    kind: "catalog",
    id: "t.version",
    fields: { version: "t.version", applied: "t.effective_at is not null" },
  }),
  ...audited("subscriptions", {
    kind: "subscription",
    ...OWN,
    fields: subscriptionOf("t"),
    replaces: `select ${imageOf(subscriptionOf("s"))} from subscriptions s
      where s.customer = new.customer and s.position < new.position and ${lineageOf("s")} = ${lineageOf("new")}
        and s.start_at <= new.start_at and coalesce(s.end_at, 'infinity') > new.start_at
      order by s.start_at desc, s.position desc limit 1`,
  }),
  ...audited("grants", {
    kind: "grant",
    ...OWN,
    on: "insert or update of revoked_at",
    fields: {
      currency: "t.currency",
      amount: amount("amount"),
      paid: amount("paid"),
      start: time("start_at"),
      expires: time("expires_at"),
      priority: "t.priority",
      charges: "t.charges",
      where: 't."where"',
      revokedAt: time("revoked_at"),
    },
  }),
  ...audited("top_up_rules", {
    kind: "topUp",
    ...OWN,
    id: "t.customer",
    fields: { below: amount("below"), amount: amount("amount"), currency: "t.currency" },
  }),
  ...audited("commitments", {
    kind: "commitment",
    ...OWN,
    fields: {
      type: "t.type",
      currency: "t.currency",
      amount: amount("amount"),
      start: time("start_at"),
      end: time("end_at"),
      charges: "t.charges",
      rollover: amount("rollover"),
    },
  }),
  ...audited("items", {
    kind: "charge",
    ...OWN,
    invoice: "coalesce(t.details->'note'->>'invoiceId', t.period_id::text)",
    on: "insert",
    fields: {
      kind: "t.kind",
      amount: amount("amount"),
      currency: "t.details->'period'->'currency'",
      description: "t.details->'description'",
      corrects: "t.details->'note'->'invoiceId'",
    },
  }),
  ...audited("budgets", {
    kind: "budget",
    ...OWN,
    id: "t.name",
    fields: { where: "t.filter", period: "t.period", meter: "t.meter", maximum: amount("maximum") },
  }),
  ...audited("replay_jobs", {
    kind: "replay",
    id: "t.id",
    customer: "coalesce(t.request->>'customer', t.request->'voids'->0->>'customer')",
    fields: { status: "t.status", catalogVersion: "t.catalog_version", request: "t.request" },
    // A backdated change of subscriptions is stored only when its replay is promoted.
    replaces: `select json_build_object('subscriptions', json_agg(${imageOf(subscriptionOf("s"))} order by s.position))
      from subscriptions s where s.customer = new.request->>'customer' and new.request->'subscriptions' is not null
      having count(*) > 0`,
  }),
  ...audited("finalize_requests", {
    kind: "invoice",
    id: "t.period_id",
    customer: "select customer from periods where book = 0 and id = t.period_id",
    on: "insert or update",
    fields: { status: "'draft'", finalizeRequestedAt: time("requested_at") },
  }),
  ...audited("invoices", {
    kind: "invoice",
    ...OWN,
    on: "insert",
    fields: {
      status: "'final'",
      number: "t.number",
      currency: "t.document->'currency'",
      total: "t.document->'total'",
    },
  }),
  ...audited("payments", {
    kind: "payment",
    ...OWN,
    invoice: "t.invoice_id",
    on: "insert",
    fields: {
      invoiceId: "t.invoice_id",
      kind: "t.kind",
      currency: "t.currency",
      amount: amount("amount"),
      time: time("occurred_at"),
    },
  }),
  ...audited("stripe_pushes", {
    kind: "push",
    ...OWN,
    invoice: "coalesce(t.invoice_id::text, t.id::text)",
    fields: { kind: "t.kind", status: "t.status", stripeId: "t.stripe_id", nextAttemptAt: time("next_attempt_at") },
  }),
  ...audited("journal_closes", {
    kind: "journal",
    id: "to_char(t.month at time zone 'UTC', 'YYYY-MM')",
    fields: { closedAt: time("closed_at") },
  }),
  // An endpoint's address may hold a secret.
  ...audited("webhook_deliveries", {
    kind: "webhook",
    id: "t.id",
    on: "update",
    fields: { type: "t.type", status: "t.status", attempts: "t.attempts", nextAttemptAt: time("next_attempt_at") },
  }),
  ...audited("portal_links", {
    kind: "portalLink",
    ...OWN,
    fields: { dimensions: "t.dimensions", expiresAt: time("expires_at"), revokedAt: time("revoked_at") },
  }),
  ...audited("spend_alerts", {
    kind: "spendAlert",
    ...OWN,
    id: "t.customer",
    fields: { amount: amount("amount"), currency: "t.currency" },
  }),
];
