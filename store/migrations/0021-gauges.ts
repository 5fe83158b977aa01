/** The levels that events have set, which follow from the usage topic, and what closes have verified of them. */
export const gauges: readonly string[] = [
  `create table gauge_levels (
     book int not null,
     customer text collate "C" not null,
     gauge uuid not null,
     resource uuid not null,
     set_at timestamptz not null,
     -- When the resource's next level is set. A level of 0 ends at once, so a resource that is gone is in no later scan.
     until_at timestamptz not null,
     value numeric not null,
     event text not null,
     primary key (book, customer, gauge, resource, set_at)
   )`,
  // The condition always holds. It keeps a lookup of one resource from scanning all of the customer's by this index.
  "create index on gauge_levels (book, customer, until_at) where until_at is not null",
  `create table gauge_seals (
     customer text collate "C" not null,
     sealed_at timestamptz not null,
     digest text not null,
     primary key (customer, sealed_at)
   )`,
];
