import { audited } from "./0026-portal.js";

/** What the finance reports read. All of it but the shadow bills can be worked out again from the journal. */
export const finance: readonly string[] = [
  // While a month is worked out, `after_customer` says how far that has come, and later customers have their old rows.
  `create table revenue_months (
     month timestamptz primary key,
     closed boolean not null default false,
     reckoned_at timestamptz,
     began_at timestamptz not null,
     after_customer text collate "C",
     customers int not null default 0,
     work_ms bigint not null default 0
   )`,
  // Here and in the totals, an empty name stands for none.
  `create table revenue_parts (
     month timestamptz,
     customer text collate "C",
     place int,
     currency text not null,
     plan text not null,
     kind text not null,
     charge text not null,
     meter text not null,
     member text,
     invoice_id uuid,
     amount numeric not null,
     primary key (month, customer, place)
   )`,
  `create table revenue_totals (
     month timestamptz,
     key uuid,
     currency text not null,
     plan text not null,
     kind text not null,
     charge text not null,
     meter text not null,
     amount numeric not null,
     primary key (month, key)
   )`,
  `create table revenue_customers (
     month timestamptz,
     customer text collate "C",
     currency text,
     revenue numeric not null,
     added numeric not null,
     released numeric not null,
     deferred numeric not null,
     primary key (month, customer, currency)
   )`,
  "create index on revenue_customers (month, currency, (-revenue), customer) where revenue <> 0",
  "create index on revenue_customers (month, currency, (-deferred), customer) where (added, released, deferred) <> (0, 0, 0)",
  `create table deferred_totals (
     month timestamptz,
     currency text,
     added numeric not null,
     released numeric not null,
     deferred numeric not null,
     primary key (month, currency)
   )`,

  "create index on periods (end_at) where book = 0 and closed_at is null and held is not null",
  "create index on receivables (due_at, invoice_id) where open",

  // `summary` is null until the comparison has ended. `updated_at` shows that its process still works on it.
  `create table shadow_bills (
     id uuid primary key,
     name text not null,
     created_at timestamptz not null,
     updated_at timestamptz not null,
     customers int not null,
     compared int not null default 0,
     summary json,
     error text
   )`,
  `create table shadow_periods (
     bill_id uuid references shadow_bills on delete cascade,
     place int,
     status text not null,
     document json not null,
     primary key (bill_id, place)
   )`,
  ...audited("shadow_bills", { kind: "shadowBill", id: "t.id", on: "insert", fields: { name: "t.name" } }),
];
