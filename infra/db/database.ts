/**
 * Runs SQL in one environment's schema, on Postgres or PGlite. Columns come back as: `bigint` a number,
 * `numeric` a string, `timestamptz` epoch microseconds, `bytea` a Buffer, `json` and `jsonb` parsed.
 * Pass an instant as `formatInstant(us)`, a decimal as `formatDecimal(value)` and JSON as text cast by `::text::jsonb`.
 */
export interface Sql {
  query<Row = never>(text: string, params?: readonly unknown[]): Promise<Row[]>;
  /** `target` is a table and its column list; `rows` is in COPY's binary format. */
  copy(target: string, rows: Buffer): Promise<void>;
}

export interface Database extends Sql {
  readonly schema: string;
  /**
   * Commits when `work` resolves. Inside it use only `tx`: PGlite has one backend, so a query on the database itself
   * would wait for ever. `snapshot` gives a read-only transaction in which every statement sees the same state.
   */
  transaction<Result>(work: (tx: Sql) => Promise<Result>, options?: { readonly snapshot?: boolean }): Promise<Result>;
  close(): Promise<void>;
}
