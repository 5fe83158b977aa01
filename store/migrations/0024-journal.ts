/** The closed months of the journal. Open ones are worked out when they are read. */
export const journal: readonly string[] = [
  // Every month up to the latest here is closed.
  "create table journal_closes (month timestamptz primary key, closed_at timestamptz not null)",
  // A close writes these a batch at a time, and they count only once it has ended. `totals` adds up `entries`.
  `create table journal_pages (
     customer text collate "C",
     month timestamptz,
     entries json not null,
     totals json not null,
     primary key (customer, month)
   )`,
  "create index on periods (payer) where book = 0 and payer is not null and kind = 'cycle'",
];
