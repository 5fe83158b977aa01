/** The few words in which the databases differ. */
export interface Dialect {
  readonly serialKey: string;
  readonly bytes: string;
  readonly longText: string;
  readonly tableOptions: string;
  /** The type that a number is cast to, so that no driver reads it into a double. */
  readonly text: string;
  /** Ends an insert so that a row whose key is taken is left out. */
  readonly keepExisting: string;
  /** The codes of errors that another process's statement causes, and that a second try ends. */
  readonly races: readonly string[];
}

export const DIALECTS = {
  postgres: {
    serialKey: "bigint generated always as identity primary key",
    bytes: "bytea",
    longText: "text",
    tableOptions: "",
    text: "text",
    keepExisting: "on conflict do nothing",
    // A serialization failure, a deadlock, and the three ways in which `create table if not exists` loses a race.
    races: ["40001", "40P01", "23505", "42P07", "42710"],
  },
  mysql: {
    serialKey: "bigint not null auto_increment primary key",
    bytes: "mediumblob",
    longText: "mediumtext",
    tableOptions: "engine = InnoDB character set ascii collate ascii_bin",
    text: "char",
    // `insert ignore` would also turn a value that does not fit into a warning.
    keepExisting: "on duplicate key update time_us = time_us",
    races: ["ER_LOCK_DEADLOCK"],
  },
  sqlite: {
    serialKey: "integer primary key autoincrement",
    bytes: "blob",
    longText: "text",
    tableOptions: "",
    text: "text",
    keepExisting: "on conflict do nothing",
    races: [],
  },
} as const satisfies Record<string, Dialect>;
