import { migrate } from "../infra/db/migrate.js";
import { openPglite } from "../infra/db/pglite.js";
import { MIGRATIONS } from "../store/migrations/index.js";

interface Column {
  readonly table: string;
  readonly name: string;
  readonly type: string;
  readonly nullable: boolean;
  readonly hasDefault: boolean;
  readonly computed: boolean;
}

/** By Postgres type, what `Sql` returns. */
const READ_AS: Readonly<Record<string, string>> = {
  bool: "boolean",
  bytea: "Buffer",
  float8: "number",
  int2: "number",
  int4: "number",
  int8: "number",
  json: "unknown",
  jsonb: "unknown",
  numeric: "string",
  text: "string",
  timestamptz: "Timestamp",
  uuid: "string",
};

const COLUMNS = `
  select c.relname::text as table, a.attname::text as name, t.typname::text as type, not a.attnotnull as nullable,
    a.atthasdef or a.attidentity <> '' as "hasDefault", a.attgenerated <> '' or a.attidentity = 'a' as computed
  from pg_class c join pg_attribute a on a.attrelid = c.oid join pg_type t on t.oid = a.atttypid
  where c.relnamespace = current_schema()::regnamespace and c.relkind in ('r', 'p', 'v') and not c.relispartition
    and c.relname not like 'kysely%' and a.attnum > 0 and not a.attisdropped
  order by c.relname, a.attnum`;

const HEAD = `// Written by \`npm run schemas\` from a migrated database. These types are internal and change with any migration.
import type { ColumnType, Generated, GeneratedAlways } from "kysely";

/** Epoch microseconds, read from a column. \`instant\` in infra/db/builder.ts makes a parameter of one. */
export type Timestamp = number & { readonly sqlType: "timestamptz" };
/** What \`json\` in infra/db/builder.ts makes of a value. */
export type JsonText = { readonly sqlType: "json" };
`;

/** The text of schemas/tables.ts. Postgres does not say which columns of a view can be null, so all are typed so. */
export async function tableTypes(): Promise<string> {
  const db = await openPglite({ schema: "types" });
  await migrate(db, MIGRATIONS);
  const columns = await db.query<Column>(COLUMNS).finally(db.close);
  const tables = [...new Set(columns.map(({ table }) => table))].map((table) => {
    const own = columns.filter((column) => column.table === table);
    return `  ${table}: {\n${own.map((column) => `    ${column.name}: ${typeOf(column)};\n`).join("")}  };\n`;
  });
  return `${HEAD}\nexport interface Tables {\n${tables.join("")}}\n`;
}

function typeOf({ table, name, type, nullable, hasDefault, computed }: Column): string {
  // Arrays are read only through the views that unpack them.
  const read = type.startsWith("_") ? "never" : READ_AS[type];
  if (read === undefined) throw new Error(`${table}.${name} is of type ${type}: add it to scripts/table-types.ts`);
  const orNull = nullable ? " | null" : "";
  if (computed) return `GeneratedAlways<${read}${orNull}>`;
  if (!type.startsWith("json")) return hasDefault ? `Generated<${read}${orNull}>` : `${read}${orNull}`;
  return `ColumnType<unknown, JsonText${orNull}${hasDefault ? " | undefined" : ""}, JsonText${orNull}>`;
}
