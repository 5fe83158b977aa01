/** Customers are found by the words of their names, and lists run newest first. It needs no extension. */
export const search: readonly string[] = [
  // Accents are dropped, and ASCII's spaces and punctuation part words. The cost keeps a search from trying each row.
  String.raw`create function name_words(name text) returns tsvector language plpgsql immutable parallel safe cost 10000 as $$
   begin
     if getdatabaseencoding() = 'UTF8' then
       name := regexp_replace(normalize(name, nfkd), '[\u0300-\u036f]', '', 'g');
     end if;
     return array_to_tsvector(array(
       select left(word, 100) from regexp_split_to_table(lower(name), '[\u0001-/:-@\u005b-\u0060{-~]+') word
       where word <> ''));
   end $$`,
  // An account that an event creates has no profile, and so costs this index nothing.
  `create index on accounts using gin (
     name_words(coalesce(profile->>'name', '') || ' ' || coalesce(profile->'billing'->>'legalName', ''))
   ) with (fastupdate = off) where profile <> '{}'`,
  "create index on accounts (created_at, customer)",
  // Only the list states the last condition. Without it the planner may read the whole index to find one id.
  "create index on periods (start_at, (kind = 'cycle'), id) where book = 0 and start_at > '-infinity'",
];
