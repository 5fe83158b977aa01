import { FACT_QUANTITIES } from "./0002-sinks.js";

const RAW_COLUMNS = `customer, lane, "offset", event_time, arrived_at, type, source, quantity, properties, leases`;

/** Replay jobs, and what a job builds before it is promoted. A job's rows are in its `book`, which is its revision. */
export const replay: readonly string[] = [
  // Orders the changes to a subscription, whether they are stored at once or wait in a job.
  "create sequence subscription_changes",
  "alter table subscriptions add column change bigint not null default nextval('subscription_changes')",

  "create sequence revisions as int",
  `create table replay_jobs (
     id uuid primary key,
     revision int not null unique default nextval('revisions'),
     change bigint not null default nextval('subscription_changes'),
     request json not null,
     catalog_version int,
     promotes boolean not null default true,
     status text not null default 'queued',
     planned boolean not null default false,
     step bigint not null default 0,
     events bigint not null default 0,
     facts bigint not null default 0,
     unknown_events json not null default '[]',
     error text,
     created_at timestamptz not null,
     updated_at timestamptz not null
   ) with (fillfactor = 50)`,
  "create index on replay_jobs (revision) where status in ('queued', 'running', 'promoting')",

  `create table replay_lanes (
     book int,
     lane int,
     topic_id text not null,
     from_offset bigint not null,
     next_offset bigint not null,
     until_offset bigint not null,
     primary key (book, lane)
   ) with (fillfactor = 20)`,

  `create table replay_accounts (
     book int,
     customer text collate "C",
     home_lane int not null,
     stage text not null,
     revision int not null,
     base_revision int not null,
     from_at timestamptz not null,
     to_at timestamptz not null,
     basis json not null,
     positions json not null default '{}',
     seeded_at timestamptz,
     error text,
     primary key (book, customer)
   )`,
  "create index on replay_accounts (book, stage, home_lane, customer)",

  `create table replay_claims (
     book int,
     customer text collate "C",
     key uuid,
     checksum int,
     primary key (book, customer, key)
   )`,

  `create table replay_verdicts (
     book int,
     lane int,
     "offset" bigint,
     customer text collate "C" not null,
     source text not null,
     type text not null,
     id text not null,
     event_time timestamptz not null,
     was_status text not null,
     was_code text,
     status text not null,
     code text,
     message text,
     key uuid not null,
     checksum int not null,
     day int not null,
     primary key (book, lane, "offset")
   )`,
  "create index on replay_verdicts (book, customer)",

  `create table replay_diffs (
     book int,
     customer text collate "C",
     period_id uuid,
     currency text not null,
     before numeric not null,
     after numeric not null,
     document json not null,
     primary key (book, customer, period_id)
   )`,
  "create index on replay_diffs (book, (-abs(after - before)), customer, period_id)",

  // Records that were stored as bytes for want of their schema, and have been read since.
  `create table recovered_events (
     customer text collate "C" not null,
     lane smallint,
     "offset" bigint,
     event_time timestamptz not null,
     arrived_at timestamptz not null,
     id text not null,
     type text not null,
     source text not null,
     quantity numeric,
     properties text not null,
     leases text,
     primary key (lane, "offset")
   )`,
  `create index on recovered_events (customer, lane, "offset")`,
  `create index on verdicts (lane, "offset") where code = 'unknownSchema'`,
  `create view replayable_events as
   select * from (select coalesce(id_text, id_uuid::text) as id, ${RAW_COLUMNS} from raw_events
                  union all select id, ${RAW_COLUMNS} from recovered_events) e
   where properties is not null`,
  // `usage_events`, with a recovered event in the place of its bytes once a promoted replay has judged it.
  `create view judged_events as
   select partition, "offset", id, customer, type, source, event_time, arrived_at, quantity, properties,
          status, reason, revision
   from usage_events where customer is not null or revision = 0
   union all
   select r.lane, r."offset", r.id, r.customer, r.type, r.source, r.event_time, r.arrived_at, r.quantity,
          r.properties::jsonb, v.status, v.code, v.revision
   from recovered_events r join verdicts v on v.lane = r.lane and v."offset" = r."offset"
   where v.revision > 0
     and not exists (select from verdicts n where n.lane = v.lane and n."offset" = v."offset" and n.revision > v.revision)`,

  `create table replay_fact_rows (
     line_id uuid not null,
     revision bigint not null,
     sequence bigint not null,
     "offset" bigint not null,
     event_time timestamptz not null,
     lane smallint not null,
     quota_outcome smallint not null,
     raw_event_id text not null,
     event_code text not null,
     source text not null,
     raw_quantity numeric not null,
     derived_quantity numeric,
     transformed_quantity numeric,
     billable_overflow numeric,
     pricing_quantity numeric,
     cumulative_quantity numeric not null,
     quota_consumed numeric,
     unit_cost numeric,
     total_cost numeric,
     cumulative_cost numeric
   )`,
  "create index on replay_fact_rows (line_id, revision, sequence)",

  // Written at promotion, so the view shows no fact of a dry run.
  `create table replay_lines (
     line_id uuid,
     revision int,
     job_id uuid not null,
     customer text collate "C" not null,
     customer_id uuid not null,
     subscription_id uuid,
     plan text,
     period_id uuid not null,
     period_start timestamptz not null,
     period_end timestamptz not null,
     charge text,
     meter text,
     "group" jsonb not null,
     price_from timestamptz,
     catalog_version int not null,
     currency text not null,
     primary key (line_id, revision)
   )`,
  "create index on replay_lines (customer, period_id)",

  `create view replay_facts as
   select l.job_id, l.revision, f.sequence, 'usage'::text as kind, f.raw_event_id, f.lane::int, f."offset",
          l.customer as external_customer_id, l.customer_id, l.subscription_id, l.plan as plan_id,
          l.meter as meter_id, f.event_code, f.source, l."group",
          f.event_time, l.period_id, l.period_start, l.period_end, l.line_id, 'usage'::text as line_kind, l.price_from,
          ${FACT_QUANTITIES},
          l.charge as charge_id, l.catalog_version, l.currency,
          coalesce(f.unit_cost, 0) as unit_cost, coalesce(f.total_cost, 0) as total_cost,
          coalesce(f.cumulative_cost, 0) as cumulative_cost, 1 as sign, true as replayed
   from replay_lines l join replay_fact_rows f on f.line_id = l.line_id and f.revision = l.revision`,
];
