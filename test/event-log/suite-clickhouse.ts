import { type ClickHouseClient, createClient } from "@clickhouse/client";
import Sqlite from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { beforeAll } from "vitest";
import { type LocalClickHouse, startClickHouse } from "../../scripts/stack/index.js";

/** An engine for the suite, and a database for its leases. The fields are filled in later. */
export function suiteClickHouse() {
  const own = {} as {
    server: LocalClickHouse;
    client: ClickHouseClient;
    leases: { db: Kysely<unknown>; dialect: "sqlite" };
  };
  beforeAll(async () => {
    own.server = await startClickHouse();
    own.client = createClient({ url: own.server.url });
    const db = new Kysely<unknown>({ dialect: new SqliteDialect({ database: new Sqlite(":memory:") }) });
    own.leases = { db, dialect: "sqlite" };
    return async () => {
      await Promise.all([own.client.close(), db.destroy()]);
      await own.server.stop();
    };
  });
  return own;
}
