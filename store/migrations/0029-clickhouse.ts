/** What Postgres keeps of a history that is in ClickHouse. */
export const clickhouse: readonly string[] = [
  "alter table environment add history text not null default 'postgres'",

  // What a replay's verdict replaces, which may be in ClickHouse.
  "alter table verdicts add was_status text, add was_code text",
  `create or replace function count_verdicts() returns trigger language plpgsql as $$
   begin
     insert into daily_verdicts
     select date_trunc('day', event_time, 'UTC'), lane, revision, status, code, sum(change) from (
       select event_time, lane, revision, status, code, 1 as change from added
       union all
       select coalesce(was.event_time, a.event_time), a.lane, a.revision, coalesce(was.status, a.was_status),
              coalesce(was.code, a.was_code), -1
       from added a left join lateral (
         select event_time, status, code from verdicts v
         where v.lane = a.lane and v."offset" = a."offset" and v.revision < a.revision order by v.revision desc limit 1) was on true
       where a.revision > 0) changes
     where status <> 'rated' group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5
     on conflict (day, lane, revision, status, code) do update set records = daily_verdicts.records + excluded.records;
     return null;
   end $$`,
  `create table moved_unrated (
     customer text collate "C",
     type text,
     code text,
     event_time timestamptz not null,
     primary key (customer, type, code)
   ) with (fillfactor = 70)`,
  // For each customer, type and reason, it has at least the time of the latest event that was ever unrated.
  `create view unrated_times as
   select customer, type, code, event_time from verdicts where status = 'unrated'
   union all select customer, type, code, event_time from moved_unrated`,

  // The name under which ClickHouse has the line's facts. Each attempt has its own, so no other's rows are ever read.
  "alter table replay_lines add shipment uuid",
  "create index on replay_lines (line_id, revision) where shipment is null",

  // A customer's transactions up to the highest `id` here are in ClickHouse, and the later ones in Postgres.
  `create table moved_wallet_sums (
     customer text collate "C",
     grant_id text,
     line_id uuid,
     amount numeric not null,
     id bigint not null,
     primary key (customer, grant_id, line_id)
   ) with (fillfactor = 70)`,
  "create index on moved_wallet_sums (line_id)",
  `create view wallet_amounts as
   select customer, grant_id, line_id, amount, id from wallet_transactions
   union all select customer, grant_id, line_id, amount, id from moved_wallet_sums`,

  `create or replace function refuse_change() returns trigger language plpgsql as $$
   begin
     if tg_op <> 'UPDATE' and current_setting('meterline.moved', true) = 'on' then return old; end if;
     raise exception 'Rows of % are never changed or deleted', tg_table_name;
   end $$`,
];
