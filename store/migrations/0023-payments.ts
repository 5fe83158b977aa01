/** What became of final invoices. */
export const payments: readonly string[] = [
  // Rows are only added. For a void, the amount is what was still owed; for a failure, 0.
  `create table payments (
     invoice_id uuid,
     id text collate "C",
     kind text not null check (kind in ('payment', 'void', 'failure')),
     customer text collate "C" not null,
     currency text not null,
     amount numeric not null,
     occurred_at timestamptz not null,
     created_at timestamptz not null,
     primary key (invoice_id, id)
   )`,
  "create index on payments (created_at)",
];
