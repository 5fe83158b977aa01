import type { Database } from "../db/database.js";
import type { ClickHouse } from "./clickhouse.js";

type Pool = Omit<Database, "apart" | "close">;

/** The same database, from which every transaction reaches ClickHouse too. They are closed together. */
export function withClickHouse(db: Database, clickhouse: ClickHouse): Database {
  const reaching = (pool: Pool): Pool => ({
    ...pool,
    clickhouse,
    transaction: (work, options) => pool.transaction((tx) => work({ ...tx, clickhouse }), options),
  });
  const { apart } = db;
  return {
    ...reaching(db),
    apart: apart && ((connections) => reaching(apart(connections))),
    close: () => db.close().finally(clickhouse.close),
  };
}
