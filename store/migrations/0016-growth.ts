/** Indexes and sums that keep reads in step with their answers. */
export const growth: readonly string[] = [
  "create index on periods (customer, book, end_at)",
  "create index on periods (billed_in) where billed_in is not null",
  "create index on grants (customer) where period_id is null",

  // Contexts that differ only in their source share the row of `fact_totals` of the first, whose own is null here.
  "alter table fact_contexts add column summed_in bigint",
  "create index on fact_contexts (summed_in) where summed_in is not null",
  "create index on fact_contexts (period_id) where summed_in is null",
  "create index on fact_contexts (invoice_id) where summed_in is null and invoice_id <> period_id",
  // Facts are explained in the order of their contexts.
  "drop index fact_contexts_customer_period_id_idx, fact_contexts_line_id_idx",
  "create index on fact_contexts (customer, id)",
  "create index on fact_contexts (line_id, id)",
  "create index on fact_contexts (invoice_id, id)",

  // The offsets between which a lane has its records of an hour, or of a UTC day, of event time.
  `create table event_offsets (
     unit text,
     start_at timestamptz,
     lane smallint,
     first_offset bigint not null,
     last_offset bigint not null,
     primary key (unit, start_at, lane)
   ) with (fillfactor = 70)`,
  `insert into event_offsets
   select 'hour', date_trunc('hour', event_time, 'UTC'), lane, min("offset"), max("offset") from raw_events group by 2, 3`,
  `insert into event_offsets
   select 'day', date_trunc('day', start_at, 'UTC'), lane, min(first_offset), max(last_offset) from event_offsets group by 2, 3`,

  // Where no partition holds the month, one is made of as much of [earliest, latest) as its neighbours leave.
  "drop function ensure_month",
  String.raw`create function ensure_month(parent text, month timestamptz, earliest timestamptz = null, latest timestamptz = null)
   returns void language plpgsql as $$
   declare child text; name text; held boolean; from_at timestamptz; to_at timestamptz;
   begin
     if (select relkind from pg_class where oid = parent::regclass) <> 'p' then return; end if;
     perform pg_advisory_xact_lock(hashtext(current_schema() || parent));
     select bool_or(low <= month and month < high),
            greatest(coalesce(earliest, month), max(high) filter (where high <= month)),
            least(coalesce(latest, month + interval '1 month'), min(low) filter (where low > month))
     into held, from_at, to_at
     from (select bound[1]::timestamptz as low, bound[2]::timestamptz as high
           from pg_inherits join pg_class c on c.oid = inhrelid,
                regexp_match(pg_get_expr(relpartbound, 0), '\(''(.*)''\) TO \(''(.*)''\)') bound
           where inhparent = parent::regclass) partitions;
     if held then return; end if;
     child := parent || to_char(from_at, '_YYYY_MM');
     execute format('create table %I (like %I including compression)', child, parent);
     execute format('alter table %I replica identity full', child);
     for name in select attname from pg_attribute where attrelid = parent::regclass and attnum > 0 and attstattarget = 0 and not attisdropped
     loop
       execute format('alter table %I alter %I set statistics 0', child, name);
     end loop;
     execute format('alter table %I attach partition %I for values from (%L) to (%L)', parent, child, from_at, to_at);
   end $$`,

  `create index on verdicts (customer, lane, "offset")`,

  // How many records have each standing verdict. A replay counts under its own revision, and so never waits for the rater.
  `create table daily_verdicts (
     day timestamptz,
     lane int,
     revision int,
     status text,
     code text,
     records bigint not null,
     primary key (day, lane, revision, status, code)
   ) with (fillfactor = 70)`,
  `insert into daily_verdicts
   select date_trunc('day', event_time, 'UTC'), lane, 0, status, code, count(*) from verdicts v
   where status <> 'rated' and not exists (
     select from verdicts n where n.lane = v.lane and n."offset" = v."offset" and n.revision > v.revision)
   group by 1, 2, 4, 5`,
  `create function count_verdicts() returns trigger language plpgsql as $$
   begin
     insert into daily_verdicts
     select date_trunc('day', event_time, 'UTC'), lane, revision, status, code, sum(change) from (
       select event_time, lane, revision, status, code, 1 as change from added
       union all
       select was.event_time, a.lane, a.revision, was.status, was.code, -1 from added a cross join lateral (
         select event_time, status, code from verdicts v
         where v.lane = a.lane and v."offset" = a."offset" and v.revision < a.revision order by v.revision desc limit 1) was
       where a.revision > 0) changes
     where status <> 'rated' group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5
     on conflict (day, lane, revision, status, code) do update set records = daily_verdicts.records + excluded.records;
     return null;
   end $$`,
  "create trigger counted after insert on verdicts referencing new table as added execute function count_verdicts()",
];
