/** The invoicer's queues: finalize requests, closed periods that wait for their facts, alerts and webhooks. */
export const invoicing: readonly string[] = [
  `create index on periods (end_at)
   where book = 0 and closed_at is null and closes_by_itself and (not retired or carried_facts > 0)`,

  "create table finalize_requests (period_id uuid primary key, requested_at timestamptz not null)",

  `create table awaited_invoices (
     id uuid primary key,
     position bigint generated always as identity,
     customer text collate "C" not null,
     start_at timestamptz not null,
     fact_count bigint not null
   )`,
  "create index on awaited_invoices (customer, position)",

  // A sequence would leave a gap at each rollback.
  "create table invoice_counter (singleton boolean primary key default true check (singleton), last bigint not null)",
  "insert into invoice_counter (last) values (0)",

  "create table alert_checks (id bigint generated always as identity primary key, periods json not null)",

  `create table fired_alerts (
     period_id uuid,
     alert text,
     threshold numeric,
     fired_at timestamptz not null,
     primary key (period_id, alert, threshold)
   )`,

  `create table webhook_deliveries (
     id uuid primary key,
     position bigint generated always as identity unique,
     type text not null,
     url text not null,
     body text not null,
     status text not null default 'pending',
     attempts int not null default 0,
     created_at timestamptz not null,
     next_attempt_at timestamptz,
     last_attempt_at timestamptz,
     last_error text
   )`,
  "create index on webhook_deliveries (url, next_attempt_at, position) where status = 'pending'",
  "create index on webhook_deliveries (status, position)",
];
