import { immutable } from "./0001-rating.js";

/** Invoices other than a cycle's, what is entered on them, commitments, account trees, and what closes have settled. */
export const contracts: readonly string[] = [
  `alter table accounts add column parent text collate "C", add column settles boolean not null default false`,
  "create index on accounts (parent) where parent is not null",
  "create index on subscriptions ((negotiated->'member'->>'payer')) where negotiated->'member'->>'payer' is not null",

  `alter table periods
     add column kind text not null default 'cycle',
     add column cycle_id uuid,
     add column due_at_start boolean not null default false,
     add column owes boolean not null default false,
     add column threshold numeric,
     add column payer text collate "C",
     -- False until the payer is known to have an invoice for it.
     add column hosted boolean not null default false`,
  "drop index periods_end_at_idx",
  `create index on periods (end_at)
   where book = 0 and closed_at is null and closes_by_itself and (not retired or carried_facts > 0 or owes)`,
  "create index on periods (start_at) where book = 0 and closed_at is null and due_at_start and closes_by_itself",
  "create index on periods (payer, end_at) where book = 0 and closed_at is null and payer is not null",
  "create index on periods (payer) where book = 0 and payer is not null and kind <> 'cycle'",
  "create index on periods (payer) where book = 0 and closed_at is null and payer is not null and not hosted",
  "create index on periods (id) where book = 0 and closed_at is null and threshold is not null",

  `create table items (
     customer text collate "C",
     kind text,
     id text,
     period_id uuid not null,
     amount numeric not null,
     created_at timestamptz not null,
     details json not null,
     primary key (customer, kind, id)
   )`,
  "create index on items (period_id)",

  `create table commitments (
     customer text collate "C",
     id text,
     type text not null,
     currency text not null,
     amount numeric not null,
     start_at timestamptz not null,
     end_at timestamptz not null,
     charges jsonb,
     rollover numeric not null,
     created_at timestamptz not null,
     -- False until an invoice is known to hold the end of its term.
     hosted boolean not null default false,
     primary key (customer, id)
   )`,
  "create index on commitments (end_at) where type = 'postpaid' and not hosted",

  // A member's closed period, and the payer's invoice that has it.
  `create table sections (
     period_id uuid primary key,
     host_id uuid not null,
     customer text collate "C" not null,
     total numeric not null,
     corrections json not null,
     corrected_pots json not null,
     fact_count bigint not null
   )`,
  "create index on sections (host_id)",

  // What each close has added to the usage that the payer's commitments and grants may pay.
  `create table pots (
     id bigint generated always as identity primary key,
     payer text collate "C" not null,
     period_id uuid not null,
     start_at timestamptz,
     reach_at timestamptz not null,
     from_at timestamptz not null,
     commitment text,
     grants jsonb not null,
     amount numeric not null
   )`,
  "create index on pots (payer)",
  "create index on pots (period_id)",
  immutable("pots"),

  `create table settled (
     customer text collate "C",
     period_id uuid,
     kind text,
     subject text,
     start_at timestamptz,
     reach_at timestamptz not null,
     amount numeric not null,
     primary key (customer, period_id, kind, subject)
   )`,
  immutable("settled"),
];
