/** What became of final invoices, and what is sent to Stripe. */
export const payments: readonly string[] = [
  // Rows are only added. A credit is two rows, one on each invoice, and each names the other invoice.
  `create table payments (
     invoice_id uuid,
     id text collate "C",
     kind text not null check (kind in ('payment', 'credit', 'void', 'failure')),
     customer text collate "C" not null,
     currency text not null,
     amount numeric not null,
     other_invoice_id uuid,
     occurred_at timestamptz not null,
     created_at timestamptz not null,
     primary key (invoice_id, id)
   )`,
  "create index on payments (created_at)",

  // An invoice from before this table has no row, since nobody could record its payment, and so is never overdue.
  `create table receivables (
     invoice_id uuid primary key,
     customer text collate "C" not null,
     due_at timestamptz not null,
     open boolean not null default true,
     notified boolean not null default false
   )`,
  "create index on receivables (due_at) where open and not notified",
  "create index on receivables (customer, due_at) where open",

  // It has its row once an invoicer has run with Stripe's key.
  `create table stripe_account (
     singleton boolean primary key default true check (singleton),
     connected_at timestamptz not null
   )`,

  // The id is the invoice's, or for a top-up comes from its fall. Only a top-up has the columns from amount to invoice_id,
  // and its tax is null where it gets no invoice. An invoice is held while Stripe must not collect it yet.
  `create table stripe_pushes (
     id uuid primary key,
     position bigint generated always as identity,
     kind text not null check (kind in ('invoice', 'creditNote', 'topUp')),
     customer text collate "C" not null,
     stripe_customer text not null,
     currency text not null,
     amount numeric,
     tax numeric,
     fall text,
     invoice_id uuid,
     status text not null default 'pending',
     stripe_id text,
     held boolean not null default false,
     error text,
     created_at timestamptz not null,
     attempts int not null default 0,
     key_round int not null default 0,
     next_attempt_at timestamptz not null default 'epoch',
     claimed_until timestamptz,
     notified boolean not null default false
   )`,
  "create index on stripe_pushes (next_attempt_at) where status in ('pending', 'refused', 'open')",
  "create index on stripe_pushes (position) where status = 'pending'",
  "create index on stripe_pushes (position)",
  "create index on stripe_pushes (invoice_id) where invoice_id is not null",
  "create index on stripe_pushes (customer, position)",
  "create index on stripe_pushes (stripe_id)",
  "create index on stripe_pushes (position) where status = 'declined' and not notified",
  "create index on top_up_rules (customer) where fall is not null",
];
