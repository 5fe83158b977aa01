export const sources: readonly string[] = [
  // Everything before `next_offset` has been written to the usage topic, or left out by the source.
  `create table source_positions (
     source text,
     topic text,
     partition int,
     topic_id text not null,
     next_offset bigint not null,
     stopped boolean not null default false,
     primary key (source, topic, partition)
   )`,
];
