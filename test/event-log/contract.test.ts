import Sqlite from "better-sqlite3";
import { CamelCasePlugin, Kysely, MysqlDialect, PostgresDialect, SqliteDialect, sql } from "kysely";
import { createPool } from "mysql2";
import pg from "pg";
import { afterAll, beforeAll, describe } from "vitest";
import { describeOnStack, describeWithPrograms, stack, uniqueEnv } from "../support/stack.js";
import { eventLogContract, sharedLogContract } from "./event-log-contract.js";
import { startMariadb } from "./start-mariadb.js";

function sqlContract(dialect: "postgres" | "mysql" | "sqlite", connect) {
  let db: Kysely<unknown>;
  beforeAll(async () => {
    db = new Kysely({ dialect: await connect(), plugins: [new CamelCasePlugin()] });
  });
  afterAll(() => db?.destroy());
  eventLogContract(() => ({ db, dialect }));
  sharedLogContract(() => ({ db, dialect }));
}

describe("an event log in memory", () => eventLogContract(() => ({})));

describe("an event log on SQLite", () => {
  sqlContract("sqlite", () => new SqliteDialect({ database: new Sqlite(":memory:") }));
});

describeOnStack("an event log on Postgres", () => {
  const schema = uniqueEnv();
  const connect = () =>
    new PostgresDialect({
      pool: new pg.Pool({
        connectionString: stack.databaseUrl,
        options: `-c search_path=${schema} -c synchronous_commit=off`,
      }),
    });
  beforeAll(async () => {
    const admin = new Kysely({ dialect: connect() });
    await sql`create schema ${sql.id(schema)}`.execute(admin);
    return async () => {
      await sql`drop schema ${sql.id(schema)} cascade`.execute(admin);
      await admin.destroy();
    };
  });
  sqlContract("postgres", connect);
});

describeWithPrograms(["mariadbd", "mariadb-install-db"], "an event log on MariaDB", () => {
  let server: Awaited<ReturnType<typeof startMariadb>>;
  beforeAll(async () => {
    server = await startMariadb();
    return server.stop;
  });
  sqlContract("mysql", () => new MysqlDialect({ pool: createPool({ ...server.address, decimalNumbers: true }) }));
});
