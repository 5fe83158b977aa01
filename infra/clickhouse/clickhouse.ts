/**
 * Runs SQL in one environment's database. Integers come back as numbers and decimals as strings.
 * A value enters a statement only through `literal`. A call that cannot be answered now fails as `historyUnavailable`,
 * with the reason as text in `cause`.
 */
export interface ClickHouse {
  readonly database: string;
  /** The same in every transaction. */
  readonly identity: object;
  query<Row>(text: string): Promise<Row[]>;
  /** The consumer must not pause for long, or the server ends the query. */
  stream<Row>(text: string): AsyncIterable<Row[]>;
  /** A change to rows has been made on every replica when this resolves. */
  command(text: string): Promise<void>;
  /** `lines` are of `cell`s with tabs between, and each ends in a line break. They are on disk when this resolves. */
  insert(table: string, columns: readonly string[], lines: string): Promise<void>;
  close(): Promise<void>;
}

export interface ClickHouseSettings {
  readonly url: string;
  readonly database: string;
  /** Where its tables are replicated. */
  readonly cluster: string | undefined;
}

type Value = string | number | boolean | null | undefined;

const SPECIAL = /[\\'\t\n\r\0]/;
const EACH_SPECIAL = new RegExp(SPECIAL, "g");
const ESCAPES: Readonly<Record<string, string>> = { "\t": "\\t", "\n": "\\n", "\r": "\\r", "\0": "\\0" };

function escaped(text: string): string {
  return SPECIAL.test(text) ? text.replace(EACH_SPECIAL, (special) => ESCAPES[special] ?? `\\${special}`) : text;
}

/** In the statement itself, since a server takes at most 128 KB in a parameter. */
export function literal(value: Value | readonly Value[]): string {
  if (Array.isArray(value)) return `[${value.map(literal)}]`;
  return typeof value === "string" ? `'${escaped(value)}'` : String(value ?? null);
}

/** The condition that a column has one of these values. */
export function among(column: string, values: Iterable<Value>): string {
  const distinct = [...new Set(values)];
  return distinct.length === 0 ? "false" : `${column} in (${distinct.map(literal)})`;
}

export function anyOf(conditions: readonly string[]): string {
  return conditions.length === 0 ? "false" : `(${conditions.map((condition) => `(${condition})`).join(" or ")})`;
}

/** A table of some rows, at least one, each with its `rank` from 1. */
export function givenRows<Row>(
  rows: readonly Row[],
  columns: Readonly<Record<string, readonly [type: string, value: (row: Row) => Value]>>,
): string {
  const arrays = Object.entries(columns).map(
    ([name, [type, value]]) => `cast(${literal(rows.map(value))}, 'Array(${type})') as ${name}`,
  );
  return `(select rank, ${Object.keys(columns)} from system.one array join range(1, ${rows.length + 1}) as rank, ${arrays})`;
}

/** As the TabSeparated format has it. */
export function cell(value: Value): string {
  return typeof value === "string" ? escaped(value) : String(value ?? "\\N");
}
