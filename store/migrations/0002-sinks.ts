import { immutable } from "./0001-rating.js";

/** A table of rows that never change, split by event time: a hypertable under TimescaleDB, else a partition a month. */
function timeTable(name: string, columns: string): string[] {
  return [
    `do $$ begin
       if exists (select from pg_extension where extname = 'timescaledb') then
         create table ${name} (${columns});
         perform create_hypertable('${name}', 'event_time', chunk_time_interval => interval '30 days',
                                   create_default_indexes => false);
       else
         create table ${name} (${columns}) partition by range (event_time);
       end if;
     end $$`,
    immutable(name),
    // Only a row's trigger is passed on to the partitions.
    `create trigger immutable_row before update or delete on ${name} for each row execute function refuse_change()`,
  ];
}

/** The quantities of a stored fact `f`, in which a null stands for the value that the other columns imply. */
export const FACT_QUANTITIES = `f.raw_quantity,
          coalesce(f.derived_quantity, f.raw_quantity) as derived_quantity,
          coalesce(f.transformed_quantity, f.derived_quantity, f.raw_quantity) as transformed_quantity,
          coalesce(f.pricing_quantity, f.billable_overflow, f.transformed_quantity, f.derived_quantity, f.raw_quantity)
            as pricing_quantity,
          f.cumulative_quantity,
          (array['none', 'fullyCovered', 'partialOverflow', 'softOverage'])[f.quota_outcome + 1] as quota_outcome,
          coalesce(f.quota_consumed, 0) as quota_consumed,
          coalesce(f.billable_overflow, f.transformed_quantity, f.derived_quantity, f.raw_quantity) as billable_overflow`;

/** The block of 16,384 that a sequence is in. A context's facts are read in order a block at a time. */
export function sequenceBlock(sequence: string): string {
  return `${sequence} >> 14`;
}

/** What the two sinks store, and the views that users query. */
export const sinks: readonly string[] = [
  // Attaching takes a weaker lock than `create table … partition of`, so it never waits for a long query.
  `create function ensure_month(parent text, month timestamptz) returns void language plpgsql as $$
   declare child text := parent || to_char(month, '_YYYY_MM');
   begin
     if (select relkind from pg_class where oid = parent::regclass) <> 'p' then return; end if;
     perform pg_advisory_xact_lock(hashtext(current_schema() || child));
     if exists (select from pg_tables where schemaname = current_schema() and tablename = child) then return; end if;
     execute format('create table %I (like %I)', child, parent);
     execute format('alter table %I attach partition %I for values from (%L) to (%L)',
                    parent, child, month, month + interval '1 month');
   end $$`,

  // An event's id that is a UUID in lower case is stored as one, in less than half the room. The views give it as text.
  ...timeTable(
    "raw_events",
    `"offset" bigint not null,
     event_time timestamptz not null,
     arrived_at timestamptz not null,
     lane smallint not null,
     customer text collate "C",
     id_uuid uuid,
     id_text text,
     type text,
     source text,
     quantity numeric,
     properties text,
     leases text,
     payload bytea,
     headers text`,
  ),
  `create index on raw_events (customer, lane, "offset")`,
  `create index on raw_events using brin ("offset" int8_minmax_multi_ops) with (autosummarize = on)`,
  "create table daily_events (day timestamptz, lane int, records bigint not null, primary key (day, lane))",

  `create table fact_contexts (
     id bigint generated always as identity primary key,
     key uuid not null unique,
     epoch int not null,
     lane int not null,
     kind text not null,
     tenant_id text not null,
     environment_key text not null,
     customer text collate "C" not null,
     customer_id uuid not null,
     subscription_id uuid,
     plan text,
     meter text,
     event_code text,
     source text,
     "group" jsonb not null,
     period_id uuid not null,
     period_start timestamptz not null,
     period_end timestamptz not null,
     invoice_id uuid not null,
     billed_period_start timestamptz not null,
     line_id uuid,
     line_kind text,
     price_from timestamptz,
     charge text,
     catalog_version int not null,
     currency text not null,
     billing_mode text not null,
     revision int not null,
     sign int not null,
     replayed boolean not null,
     processing_version int not null,
     fact_count bigint
   )`,
  immutable("fact_contexts"),
  "create index on fact_contexts (customer, period_id)",
  "create index on fact_contexts (line_id)",
  "create index on fact_contexts (customer, invoice_id, period_id) where invoice_id <> period_id",

  // A null quantity equals the one before it, and a null amount is 0. The view fills them in.
  ...timeTable(
    "facts",
    `context_id bigint not null,
     sequence bigint not null,
     event_time timestamptz not null,
     "offset" bigint,
     quota_outcome smallint not null,
     event_id_uuid uuid,
     event_id_text text,
     raw_quantity numeric not null,
     derived_quantity numeric,
     transformed_quantity numeric,
     billable_overflow numeric,
     pricing_quantity numeric,
     cumulative_quantity numeric not null,
     quota_consumed numeric,
     unit_cost numeric,
     total_cost numeric,
     cumulative_cost numeric,
     wallet_debit_amount numeric,
     credit_amount numeric`,
  ),
  // Facts of one context and block share an entry, which makes the index a third of the size of one on `sequence`.
  `create index on facts (context_id, (${sequenceBlock("sequence")}))`,
  "create index on facts using brin (sequence int8_minmax_multi_ops) with (autosummarize = on)",

  `create table fact_totals (
     context_id bigint primary key,
     facts bigint not null,
     quantity numeric not null,
     covered numeric not null,
     billable numeric not null,
     cost numeric not null,
     wallet numeric not null,
     credit numeric not null
   ) with (fillfactor = 45)`,

  `create table daily_totals (
     day timestamptz,
     lane int,
     currency text,
     meter text,
     facts bigint not null,
     quantity numeric not null,
     cost numeric not null,
     primary key (day, lane, currency, meter)
   )`,

  `create view usage_events as
   select e.lane as partition, e."offset", coalesce(e.id_text, e.id_uuid::text) as id, e.customer, e.type, e.source, e.event_time, e.arrived_at, e.quantity,
          e.properties::jsonb, e.leases::jsonb, e.payload,
          coalesce(v.status, case when e."offset" < l.next_offset then 'rated' else 'pending' end) as status,
          v.code as reason, v.message, coalesce(v.revision, 0) as revision
   from raw_events e
   left join lanes l on l.lane = e.lane
   left join verdicts v on v.lane = e.lane and v."offset" = e."offset"
     and not exists (select from verdicts n where n.lane = v.lane and n."offset" = v."offset" and n.revision > v.revision)`,

  `create view processed_usage_facts as
   select c.epoch || '-' || c.lane || '-' || f.sequence as fact_id, c.kind,
          coalesce(f.event_id_text, f.event_id_uuid::text) as raw_event_id,
          coalesce(
            encode(substr(sha256(
              convert_to(c.customer, 'UTF8') || '\\x00'::bytea || convert_to(c.source, 'UTF8') || '\\x00'::bytea ||
              convert_to(c.event_code, 'UTF8') || '\\x00'::bytea || 
              convert_to(coalesce(f.event_id_text, f.event_id_uuid::text), 'UTF8')), 1, 16), 'hex'),
            c.epoch || '-' || c.lane || '-' || f.sequence) as idempotency_key,
          c.epoch, c.lane, f.sequence, f."offset",
          c.tenant_id, (select instance_id from environment) as instance_id,
          (select id from environment) as environment_id, c.environment_key,
          c.customer as external_customer_id, c.customer_id, c.subscription_id, c.plan as plan_id,
          c.meter as meter_id, c.event_code, c.source, c."group",
          f.event_time, c.period_id, c.period_start, c.period_end, c.invoice_id, c.billed_period_start,
          c.line_id, c.line_kind, c.price_from,
          ${FACT_QUANTITIES},
          c.charge as charge_id, c.catalog_version, c.currency,
          coalesce(f.unit_cost, 0) as unit_cost, coalesce(f.total_cost, 0) as total_cost,
          coalesce(f.cumulative_cost, 0) as cumulative_cost,
          c.billing_mode, coalesce(f.wallet_debit_amount, 0) as wallet_debit_amount,
          coalesce(f.total_cost, 0) - coalesce(f.wallet_debit_amount, 0) as accrued_amount,
          coalesce(f.credit_amount, 0) as credit_amount,
          c.revision, c.sign, c.replayed, c.processing_version, c.fact_count, f.context_id
   from facts f join fact_contexts c on c.id = f.context_id`,
];
