import type { Database } from "../../infra/db/database.js";
import { MIGRATIONS } from "../../store/migrations/index.js";

const HERE = "relnamespace = current_schema()::regnamespace";

/** SQL that builds an embedded database again, with no help from the code. A copy of its files would be megabytes. */
export async function dumpDatabase(db: Database): Promise<string> {
  const column = async (text: string, ...params: unknown[]) =>
    (await db.query<{ text: string }>(text, params)).map((row) => row.text);
  const statements = [
    `create schema ${db.schema}`,
    `set search_path = ${db.schema}`,
    ...Object.values(MIGRATIONS).flat(),
    // The tables that no migration makes.
    ...(await column(
      `select format('create table %I (%s, %s)', relname,
         (select string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)) ||
                            coalesce(' default ' || pg_get_expr(adbin, adrelid), ''), ', ' order by attnum)
          from pg_attribute left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum) where attrelid = c.oid and attnum > 0),
         (select pg_get_constraintdef(oid) from pg_constraint where conrelid = c.oid and contype = 'p')) as text
       from pg_class c where ${HERE} and relkind = 'r' and relname ~ '^(log|kysely)_' order by relname`,
    )),
    ...(await column(
      `select format('create table %I partition of %s %s', relname, inhparent::regclass, pg_get_expr(relpartbound, oid)) as text
       from pg_class join pg_inherits on inhrelid = oid where ${HERE} and relkind = 'r' order by relname`,
    )),
    ...(await column(
      `select format('select setval(%L, %s)', sequencename, last_value) as text
       from pg_sequences where schemaname = current_schema() and last_value is not null order by sequencename`,
    )),
    // No trigger fires, so the rows that migrations insert can be replaced.
    "set session_replication_role = replica",
  ];
  const tables = await column(
    `select relname::text as text from pg_class where ${HERE} and relkind in ('r', 'p') and not relispartition order by 1`,
  );
  for (const table of tables) {
    const names = await column(
      `select quote_ident(attname) as text from pg_attribute
       where attrelid = $1::text::regclass and attnum > 0 and not attisdropped and attgenerated = '' order by attnum`,
      table,
    );
    const literals = names.map((name) => `quote_nullable(${name}::text)`);
    const rows = await column(`select '(' || concat_ws(', ', ${literals.join()}) || ')' as text from ${table}`);
    if (rows.length === 0) continue;
    statements.push(
      `delete from ${table}`,
      `insert into ${table} (${names.join(", ")}) overriding system value values\n${rows.join(",\n")}`,
    );
  }
  return statements.map((statement) => `${statement};\n`).join("");
}
