/** What enforcement has promised. No bill depends on it. */
export const leases: readonly string[] = [
  `create table leases (
     customer text collate "C",
     id text collate "C",
     owner text not null default '',
     meter text not null default '',
     period_start timestamptz not null,
     deadline timestamptz not null,
     units numeric not null default 0,
     included numeric not null default 0,
     rated numeric not null default 0,
     returned boolean not null default false,
     -- The hold of a reservation, which unlike a node's lease is free once its deadline passes.
     lapses boolean not null default false,
     written_off boolean not null default false,
     settled boolean generated always as (written_off or (returned and rated >= units)) stored,
     sequence int not null default 0,
     answer jsonb,
     touched_at timestamptz not null,
     primary key (customer, id)
   ) with (fillfactor = 70)`,
  "create index on leases (customer) where not settled",
  "create index on leases (touched_at)",

  `create table reservations (
     id text collate "C" primary key,
     customer text collate "C" not null,
     status text not null check (status in ('held', 'committed', 'released')),
     document json not null,
     expires_at timestamptz not null,
     -- The events of a commit, until the log has them.
     unsent json
   )`,
  "create index on reservations (expires_at)",
  "create index on reservations (id) where unsent is not null",
];
