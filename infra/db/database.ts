import type { ClickHouse } from "../clickhouse/clickhouse.js";

/**
 * Runs SQL in one environment's schema, on Postgres or PGlite. Columns come back as: `bigint` a number,
 * `numeric` a string, `timestamptz` epoch microseconds, `bytea` a Buffer, `json` and `jsonb` parsed.
 * Nothing outlasts a transaction, since a pooler may run the next in another session: use `set local` and the
 * `_xact_` advisory locks, and no temporary table, held cursor or `listen`.
 * Pass an instant as `formatInstant(us)`, a decimal as `formatDecimal(value)` and JSON as text cast by `::text::jsonb`.
 */
export interface Sql {
  query<Row = never>(text: string, params?: readonly unknown[]): Promise<Row[]>;
  /** `target` is a table and its column list; `rows` is in COPY's binary format. */
  copy(target: string, rows: Buffer): Promise<void>;
  /** In a transaction that can do so: as `later`. Its parameters are text, numbers, bytes or null. */
  defer?(text: string, params: readonly unknown[]): void;
  /** Where one is configured. Nothing that is done there is part of a transaction. */
  readonly clickhouse?: ClickHouse;
}

/**
 * The same transaction, for statements that give no rows. Each may wait to share the round trip of the next other one,
 * or of the commit, and then fails that one if it fails itself.
 */
export function later(tx: Sql): Sql {
  const { defer } = tx;
  if (defer === undefined) return tx;
  async function query(text: string, params: readonly unknown[] = []): Promise<never[]> {
    defer?.(text, params);
    return [];
  }
  return { ...tx, query };
}

export interface Database extends Omit<Sql, "defer"> {
  readonly schema: string;
  /**
   * Commits when `work` resolves. Inside it use only `tx`: PGlite has one backend, so a query on the database itself
   * would wait for ever. `snapshot` gives a read-only transaction in which every statement sees the same state.
   */
  transaction<Result>(work: (tx: Sql) => Promise<Result>, options?: { readonly snapshot?: boolean }): Promise<Result>;
  /**
   * The same database on connections of its own, which are closed with this one. However slow its work is, it takes
   * none from anyone else. A database with one backend has none to set apart.
   */
  apart?(connections: number): Omit<Database, "apart" | "close">;
  close(): Promise<void>;
}
