import { immutable } from "./0001-rating.js";

/** What an operator's recoveries leave behind. */
export const recovery: readonly string[] = [
  // Why nothing may be written: set when a restore is detected, and cleared by a new epoch.
  "alter table environment add column halted text",

  // A lane's offset is Kafka's plus this. It is 0 until the usage topic starts again from the beginning.
  "alter table lanes add column base_offset bigint not null default 0",

  // Facts of earlier epochs with a sequence above `after_sequence` are void. The new epoch goes on from the next.
  `create table epochs (
     epoch int,
     lane int,
     after_sequence bigint not null,
     created_at timestamptz not null default now(),
     primary key (epoch, lane)
   )`,

  // Offsets in [from_offset, to_offset) that have no raw event. `to_offset` is null where the end is not known.
  `create table lane_gaps (
     id int generated always as identity primary key,
     lane int not null,
     from_offset bigint not null,
     to_offset bigint,
     rated boolean not null,
     cause text not null,
     reason text not null,
     created_at timestamptz not null
   )`,
  immutable("lane_gaps"),
];
