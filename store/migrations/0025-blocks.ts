import { FACT_QUANTITIES } from "./0002-sinks.js";

/** The columns of a block of facts that hold one fact's amounts, by their place among its figures. */
const AMOUNTS = {
  raw_quantity: 2,
  cumulative_quantity: 3,
  unit_cost: 4,
  total_cost: 5,
  cumulative_cost: 6,
  quota_consumed: 7,
  derived_quantity: 8,
  transformed_quantity: 9,
  billable_overflow: 10,
  pricing_quantity: 11,
} as const;

/** The others are null where they are implied. */
const ALWAYS_GIVEN = ["raw_quantity", "cumulative_quantity"];

/** Version 1 stored each fact's amounts in columns of their own, and such a row has no `figures`. */
function amountsOf(places: Readonly<Record<string, number>>): string[] {
  return Object.entries(places).map(
    ([name, place]) =>
      `coalesce(nullif(split_part(f.figures, ',', ${place}), '')::numeric, b.${name}${ALWAYS_GIVEN.includes(name) ? ", 0" : ""}) as ${name}`,
  );
}

function toFactBlocks(table: string): string[] {
  return [
    `alter table ${table}
       alter quota_outcome drop not null, alter raw_quantity drop not null, alter cumulative_quantity drop not null,
       add last_sequence bigint, add sequence_steps smallint[], add offset_steps int[], add event_times timestamptz[],
       add event_id_uuids uuid[], add event_id_texts text[], add figures text`,
    compressQuickly(table),
    skipStatistics(table),
  ];
}

/** A row `f` for each fact of the block `b`. */
const EACH_FACT = `lateral (
    select unnest(coalesce(b.sequence_steps, '{0}')) as sequence_step, unnest(b.offset_steps) as offset_step,
           unnest(b.event_times) as event_time, unnest(b.event_id_uuids) as id_uuid, unnest(b.event_id_texts) as id_text,
           unnest(string_to_array(b.figures, ';')) as figures) f`;
const OF_FACT = `b.sequence + f.sequence_step as sequence, b."offset" + coalesce(f.offset_step, 0) as "offset",
    coalesce(f.event_time, b.event_time) as event_time,
    coalesce(f.id_text, f.id_uuid::text, b.event_id_text, b.event_id_uuid::text) as raw_event_id,
    coalesce(left(f.figures, 1)::smallint, b.quota_outcome) as quota_outcome,
    b.sequence as block_sequence, coalesce(b.last_sequence, b.sequence) as block_last_sequence, b.event_time as block_time`;

/** The default method takes several times as long as LZ4, which a server may have been built without. */
function compressQuickly(table: string): string {
  return `do $$ declare relation regclass; name text; begin
     for relation, name in
       select attrelid, attname from pg_attribute join pg_class c on c.oid = attrelid
       where attstorage = 'x' and attnum > 0 and not attisdropped and (c.oid = '${table}'::regclass
         or relispartition and pg_partition_root(c.oid) = '${table}'::regclass)
     loop
       execute format('alter table %s alter %I set compression lz4', relation, name);
     end loop;
   exception when feature_not_supported then null;
   end $$`;
}

/** No plan depends on what a block's arrays and packed texts hold, and to analyze them is to unpack them all. */
function skipStatistics(table: string): string {
  return `do $$ declare name text; begin
     for name in select attname from pg_attribute join pg_type t on t.oid = atttypid
       where attrelid = '${table}'::regclass and (typcategory = 'A' or attname in ('figures', 'properties'))
     loop
       execute format('alter table ${table} alter %I set statistics 0', name);
     end loop;
   end $$`;
}

const EVENT_BLOCK = "block_offset, block_last_offset, block_time, recovered";
const AS_BLOCK = `"offset", "offset", event_time, true`;
const REPLAYABLE = `id, customer, lane, "offset", event_time, arrived_at, type, source, quantity, properties, leases`;
const LATEST_VERDICT = `not exists (select from verdicts n where n.lane = v.lane and n."offset" = v."offset" and n.revision > v.revision)`;

/** Gives a documented view its rows from another, with its own columns and any that are `added`. */
function showOnly(view: string, source: string, added = ""): string {
  return `do $$ begin
     execute format('create or replace view ${view} as select %s${added} from ${source}',
       (select string_agg(quote_ident(attname), ',' order by attnum) from pg_attribute where attrelid = '${view}'::regclass));
   end $$`;
}

/**
 * A row of history becomes a block: of one customer's events, or of one context's facts. Where its entries differ, an
 * array holds each one's value, so a row of version 1 is a block of one as it is. The tables' old names are now views
 * with a row for each entry. Their `block_` columns are those that the indexes serve.
 */
export const blocks: readonly string[] = [
  "alter table raw_events rename to event_blocks",
  `alter table event_blocks
     add last_offset bigint, add offset_steps smallint[], add event_times timestamptz[], add arrival_steps int[],
     add id_uuids uuid[], add id_texts text[], add types text[], add sources text[], add quantities numeric[],
     add lease_sets text[]`,
  compressQuickly("event_blocks"),
  skipStatistics("event_blocks"),
  // Hashes of the ids in a lane's blocks between two offsets: those of one of 256 buckets, or in bucket -1 the latest.
  `create table event_ids (
     bucket smallint,
     lane smallint,
     first_offset bigint,
     last_offset bigint not null,
     hashes int[] not null,
     primary key (bucket, lane, first_offset)
   )`,
  "alter table event_ids alter hashes set storage external",
  skipStatistics("event_ids"),
  `insert into event_ids
   select hash & 255, lane, stretch << 15, least((stretch + 1) << 15, position) - 1, array_agg(hash)
   from (select lane, "offset" >> 15 as stretch, hashtext(coalesce(id_text, id_uuid::text)) as hash from event_blocks) e
   join cursors c using (lane) where c.name = 'eventSink' and hash is not null group by 1, 2, stretch, position`,
  String.raw`create view raw_events as
   select b.lane, b."offset" + e.offset_step as "offset", coalesce(e.event_time, b.event_time) as event_time,
          b.arrived_at + coalesce(e.arrival_step, 0) * interval '1 millisecond' as arrived_at, b.customer,
          coalesce(e.id_text, e.id_uuid::text, b.id_text, b.id_uuid::text) as id, coalesce(e.type, b.type) as type,
          coalesce(e.source, b.source) as source, coalesce(e.quantity, b.quantity) as quantity, e.properties,
          coalesce(e.leases, b.leases) as leases, b.payload, b.headers,
          b."offset" as block_offset, coalesce(b.last_offset, b."offset") as block_last_offset, b.event_time as block_time, false as recovered
   from event_blocks b, lateral (
     select unnest(coalesce(b.offset_steps, '{0}')) as offset_step, unnest(b.event_times) as event_time,
            unnest(b.arrival_steps) as arrival_step, unnest(b.id_uuids) as id_uuid, unnest(b.id_texts) as id_text,
            unnest(b.types) as type, unnest(b.sources) as source, unnest(b.quantities) as quantity,
            unnest(b.lease_sets) as leases, unnest(string_to_array(b.properties, E'\n')) as properties) e`,
  `create view stored_events as
   select e.lane as partition, e."offset", e.id, e.customer, e.type, e.source, e.event_time, e.arrived_at, e.quantity,
          e.properties::jsonb, e.leases::jsonb, e.payload,
          coalesce(v.status, case when e."offset" < l.next_offset then 'rated' else 'pending' end) as status,
          v.code as reason, v.message, coalesce(v.revision, 0) as revision, ${EVENT_BLOCK}
   from raw_events e
   left join lanes l on l.lane = e.lane
   left join verdicts v on v.lane = e.lane and v."offset" = e."offset" and ${LATEST_VERDICT}`,
  showOnly("usage_events", "stored_events", ", block_time"),
  `create or replace view replayable_events as
   select ${REPLAYABLE}, ${EVENT_BLOCK} from raw_events where properties is not null
   union all select ${REPLAYABLE}, ${AS_BLOCK} from recovered_events`,
  `create or replace view judged_events as
   select partition, "offset", id, customer, type, source, event_time, arrived_at, quantity, properties,
          status, reason, revision, ${EVENT_BLOCK}
   from stored_events where customer is not null or revision = 0
   union all
   select r.lane, "offset", id, customer, type, source, event_time, arrived_at, quantity, properties::jsonb,
          status, code, revision, ${AS_BLOCK}
   from recovered_events r join (
     select lane, "offset", status, code, revision from verdicts v where revision > 0 and ${LATEST_VERDICT}
   ) v using (lane, "offset")`,

  "alter table facts rename to fact_blocks",
  ...toFactBlocks("fact_blocks"),
  `create view facts as
   select b.context_id, ${OF_FACT}, ${amountsOf({ ...AMOUNTS, wallet_debit_amount: 12, credit_amount: 14 })}
   from fact_blocks b, ${EACH_FACT}`,
  String.raw`create view stored_facts as
   select c.epoch || '-' || c.lane || '-' || f.sequence as fact_id, c.kind, f.raw_event_id,
          coalesce(
            encode(substr(sha256(
              convert_to(c.customer, 'UTF8') || '\x00'::bytea || convert_to(c.source, 'UTF8') || '\x00'::bytea ||
              convert_to(c.event_code, 'UTF8') || '\x00'::bytea || convert_to(f.raw_event_id, 'UTF8')), 1, 16), 'hex'),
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
          c.revision, c.sign, c.replayed, c.processing_version, c.fact_count, f.context_id,
          f.block_sequence, f.block_last_sequence, f.block_time
   from facts f join fact_contexts c on c.id = f.context_id`,
  showOnly("processed_usage_facts", "stored_facts", ", block_time"),

  "alter table replay_fact_rows rename to replay_fact_blocks",
  "alter table replay_fact_blocks rename raw_event_id to event_id_text",
  "alter table replay_fact_blocks alter event_id_text drop not null, add event_id_uuid uuid",
  ...toFactBlocks("replay_fact_blocks"),
  `create view replay_fact_rows as
   select b.line_id, b.revision, b.lane, b.event_code, b.source, ${OF_FACT}, ${amountsOf(AMOUNTS)}
   from replay_fact_blocks b, ${EACH_FACT}`,
  `create view stored_replay_facts as
   select l.job_id, l.revision, f.sequence, 'usage'::text as kind, f.raw_event_id, f.lane::int, f."offset",
          l.customer as external_customer_id, l.customer_id, l.subscription_id, l.plan as plan_id,
          l.meter as meter_id, f.event_code, f.source, l."group",
          f.event_time, l.period_id, l.period_start, l.period_end, l.line_id, 'usage'::text as line_kind, l.price_from,
          ${FACT_QUANTITIES},
          l.charge as charge_id, l.catalog_version, l.currency,
          coalesce(f.unit_cost, 0) as unit_cost, coalesce(f.total_cost, 0) as total_cost,
          coalesce(f.cumulative_cost, 0) as cumulative_cost, 1 as sign, true as replayed,
          f.block_sequence, f.block_last_sequence
   from replay_lines l join replay_fact_rows f on f.line_id = l.line_id and f.revision = l.revision`,
  showOnly("replay_facts", "stored_replay_facts"),
];
