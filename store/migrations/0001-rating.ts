/** Makes the database refuse to change or delete a table's rows. */
export function immutable(table: string): string {
  return `create trigger immutable before update or delete or truncate on ${table} execute function refuse_change()`;
}

/** What the rater decides with: lanes, the catalog, accounts and their counters, the dedup keys and the outbox. */
export const rating: readonly string[] = [
  `create function refuse_change() returns trigger language plpgsql as $$
   begin raise exception 'Rows of % are never changed or deleted', tg_table_name; end $$`,

  `create table environment (
     singleton boolean primary key default true check (singleton),
     id uuid not null default gen_random_uuid(),
     instance_id uuid not null default gen_random_uuid(),
     epoch int not null default 1
   )`,
  "insert into environment default values",

  `create table lanes (
     lane int primary key,
     topic_id text not null,
     first_offset bigint not null default 0,
     next_offset bigint not null default 0,
     last_sequence bigint not null default 0,
     last_arrival timestamptz,
     facts_partition int,
     rated_records bigint not null default 0,
     unrated_records bigint not null default 0,
     duplicate_records bigint not null default 0,
     rejected_records bigint not null default 0,
     batches bigint not null default 0,
     batch_us bigint not null default 0,
     stopped text
   ) with (fillfactor = 20)`,

  `create table cursors (
     name text,
     lane int,
     position bigint not null,
     topic_id text,
     stopped text,
     primary key (name, lane)
   ) with (fillfactor = 20)`,

  `create table outbox (
     lane int,
     first_sequence bigint not null,
     last_sequence bigint,
     facts bytea not null,
     primary key (lane, last_sequence)
   )`,
  "alter table outbox alter column facts set storage external",

  `create table catalog_versions (
     version int primary key,
     document json not null,
     created_at timestamptz not null,
     effective_at timestamptz
   )`,

  `create table accounts (
     customer text collate "C" primary key,
     id uuid not null,
     created_at timestamptz not null,
     holder bigint not null default 0,
     revision int not null default 0,
     set_aside text,
     opens_at timestamptz,
     profile jsonb not null default '{}'
   ) with (fillfactor = 80)`,
  "create index on accounts (opens_at) where opens_at is not null",
  "create index on accounts (customer) where set_aside is not null",

  `create table subscriptions (
     id uuid primary key,
     position bigint generated always as identity,
     customer text collate "C" not null,
     plan text not null,
     start_at timestamptz not null,
     end_at timestamptz,
     timezone text,
     created_at timestamptz not null,
     negotiated jsonb not null
   )`,
  "create index on subscriptions (customer)",
  "create table imported_subscriptions (id uuid primary key, digest text not null)",

  `create table periods (
     book int,
     id uuid,
     customer text collate "C" not null,
     subscription_id uuid,
     plan text,
     currency text not null,
     start_at timestamptz not null,
     end_at timestamptz not null,
     whole_us bigint not null,
     timezone text not null,
     catalog_version int not null,
     revision int not null,
     retired boolean not null,
     closes_by_itself boolean not null,
     closed_at timestamptz,
     billed_in uuid,
     carried_facts bigint not null,
     primary key (book, id)
   )`,
  "create index on periods (book, customer, start_at, id)",

  `create table lines (
     book int,
     period_id uuid,
     id uuid,
     name text not null,
     quantity numeric not null,
     cost numeric not null,
     state text not null,
     primary key (book, period_id, id)
   ) with (fillfactor = 45)`,

  `create table line_windows (
     line_id uuid,
     revision int,
     index int,
     state text not null,
     primary key (line_id, revision, index)
   ) with (fillfactor = 70)`,
  "create table unique_values (line_id uuid, revision int, key uuid, primary key (line_id, revision, key))",
  "create table dedup_keys (key uuid primary key, checksum int not null, day int not null)",

  `create table verdicts (
     lane int,
     "offset" bigint,
     revision int,
     status text not null,
     code text,
     message text,
     customer text collate "C",
     type text,
     event_time timestamptz not null,
     primary key (lane, "offset", revision)
   )`,
  "create index on verdicts (customer, event_time) where status = 'unrated'",

  `create table grants (
     customer text collate "C",
     id text,
     currency text not null,
     amount numeric not null,
     paid numeric,
     start_at timestamptz,
     expires_at timestamptz,
     priority int not null,
     charges jsonb,
     period_id uuid,
     created_at timestamptz not null,
     used numeric not null,
     primary key (customer, id)
   ) with (fillfactor = 60)`,

  `create table wallet_transactions (
     id bigint generated always as identity,
     sequence bigint not null,
     created_at timestamptz not null,
     line_id uuid not null,
     epoch int not null,
     lane int not null,
     customer text collate "C" not null,
     grant_id text not null,
     amount numeric not null,
     primary key (customer, id)
   )`,
  "create index on wallet_transactions (line_id, sequence)",
  immutable("wallet_transactions"),

  `create table invoices (
     id uuid primary key,
     number bigint not null unique,
     customer text collate "C" not null,
     finalized_at timestamptz not null,
     document json not null
   )`,
  immutable("invoices"),
];
