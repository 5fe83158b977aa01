import type { Sql } from "./database.js";

type ColumnType =
  "text" | "uuid" | "int" | "bigint" | "numeric" | "boolean" | "timestamptz" | "json" | "jsonb" | "bytea";
type Cell = string | number | boolean | null;

const NEEDS_ESCAPE = /["\\]/;

/** Column name → its type, and how to get it from a row. A `json` or `jsonb` cell is JSON text. */
export type Columns<Row> = Readonly<Record<string, readonly [ColumnType, (row: Row) => Cell]>>;

/** A `select` that yields these rows, with one array parameter a column however many rows there are. */
export function selectRows<Row>(rows: readonly Row[], columns: Columns<Row>): { sql: string; params: string[] } {
  const entries = Object.entries(columns);
  const arrays = entries.map(
    ([, [type]], index) => `$${index + 1}::text::${type.startsWith("json") ? "text" : type}[]`,
  );
  const outputs = entries.map(([name, [type]]) => (type.startsWith("json") ? `"${name}"::${type}` : `"${name}"`));
  return {
    sql: `select ${outputs} from unnest(${arrays}) as given(${namesOf(columns)})`,
    params: entries.map(([, [, cell]]) => arrayOf(rows.map(cell))),
  };
}

/** `rest` is the end of the statement: `on conflict …`, `returning …`. */
export async function insertRows<Row, Returned = never>(
  tx: Sql,
  table: string,
  rows: readonly Row[],
  columns: Columns<Row>,
  rest = "",
): Promise<Returned[]> {
  if (rows.length === 0) return [];
  const { sql, params } = selectRows(rows, columns);
  return tx.query<Returned>(`insert into ${table} (${namesOf(columns)}) ${sql} ${rest}`, params);
}

/** Inserts, or where the key exists replaces the other columns. */
export async function upsertRows<Row>(
  tx: Sql,
  table: string,
  rows: readonly Row[],
  key: Columns<Row>,
  others: Columns<Row>,
): Promise<void> {
  const updates = Object.keys(others).map((name) => `"${name}" = excluded."${name}"`);
  await insertRows(tx, table, rows, { ...key, ...others }, `on conflict (${namesOf(key)}) do update set ${updates}`);
}

/** An array literal. The driver's own encoder takes three times as long. */
export function arrayOf(cells: readonly Cell[]): string {
  return `{${cells.map(elementOf).join()}}`;
}

function elementOf(cell: Cell | undefined): string | number | boolean {
  if (typeof cell !== "string") return cell ?? "NULL";
  return NEEDS_ESCAPE.test(cell) ? `"${cell.replace(/["\\]/g, "\\$&")}"` : `"${cell}"`;
}

function namesOf(columns: object): string {
  return Object.keys(columns)
    .map((name) => `"${name}"`)
    .join();
}
