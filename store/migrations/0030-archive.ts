/** What is in the archive, and where. */
export const archive: readonly string[] = [
  // How far each lane's records and facts had been stored when a run read them.
  `create table archive_cuts (
     id bigint generated always as identity primary key,
     offsets bigint[] not null,
     sequences bigint[] not null
   )`,

  // The files have the customer's rows of the month from `from_at` to `until_at`, up to the cut and the revision.
  // Only in the state `live` does history have them all.
  "create sequence archive_generations",
  `create table archived_months (
     customer text collate "C",
     month timestamptz,
     state text not null default 'live',
     generation bigint not null default nextval('archive_generations'),
     from_at timestamptz,
     until_at timestamptz,
     cut_id bigint,
     revision int,
     thawed_at timestamptz,
     primary key (customer, month)
   )`,
  "create index on archived_months (until_at) where state <> 'live'",

  `create table archive_files (
     name text collate "C" primary key,
     kind text not null,
     state text not null,
     rows bigint not null,
     created_at timestamptz not null
   )`,
  "create index on archive_files (state) where state <> 'kept'",
  `create table archive_parts (
     customer text collate "C",
     month timestamptz,
     file text collate "C",
     rows bigint not null,
     primary key (customer, month, file)
   )`,
  "create index on archive_parts (file)",

  // What the journal and the overview read of a period's facts. It holds while the revision and the count do.
  `create table archived_periods (
     id uuid primary key,
     revision int not null,
     facts bigint not null,
     costs json not null,
     replayed json not null
   )`,
  "create index on periods (billed_in) where book = 0 and billed_in is not null",
];
