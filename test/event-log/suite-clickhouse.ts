import { type ClickHouseClient, createClient } from "@clickhouse/client";
import Sqlite from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { beforeAll } from "vitest";
import type { LocalClickHouse } from "../../scripts/stack/index.js";
import { useClickHouse } from "../support/clickhouse.js";

/** An engine for the suite, and a database for its leases. The fields are filled in later. */
export function suiteClickHouse() {
  const own = {} as {
    server: LocalClickHouse;
    client: ClickHouseClient;
    leases: { db: Kysely<unknown>; dialect: "sqlite" };
  };
  const server = useClickHouse();
  beforeAll(() => {
    own.server = server();
    own.client = createClient({ url: own.server.url });
    const db = new Kysely<unknown>({ dialect: new SqliteDialect({ database: new Sqlite(":memory:") }) });
    own.leases = { db, dialect: "sqlite" };
    return () => Promise.all([own.client.close(), db.destroy()]);
  });
  return own;
}
