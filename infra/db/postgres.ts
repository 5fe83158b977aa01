import { finished } from "node:stream/promises";
import pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import type { Logger } from "pino";
import { COLUMN_PARSERS } from "./column-parsers.js";
import type { Database, Sql } from "./database.js";

export interface PostgresOptions {
  readonly url: string;
  readonly schema: string;
  /** The server ends a transaction that is idle for this long, which frees the locks of a frozen worker. */
  readonly idleTransactionMs?: number;
}

const MAX_CONNECTIONS = 10;

/** Connects on first use, so it can be opened while the server is down. */
export function openPostgres(options: PostgresOptions, logger: Logger): Database {
  const types = new pg.TypeOverrides();
  for (const [oid, parse] of Object.entries(COLUMN_PARSERS)) types.setTypeParser(Number(oid), parse);
  const pool = new pg.Pool({
    connectionString: options.url,
    application_name: options.schema,
    max: MAX_CONNECTIONS,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    types,
  });
  pool.on("error", (error) => logger.warn({ err: error }, "An idle database connection was lost"));

  // Set after connecting, because `options` in the URL would replace ours. JIT compiles for longer than our queries run.
  const settings = `set search_path = ${pg.escapeIdentifier(options.schema)}, public; set timezone = 'UTC';
    set datestyle = 'ISO'; set jit = off; set default_transaction_isolation = 'read committed';
    set idle_in_transaction_session_timeout = ${options.idleTransactionMs ?? 30_000}`;
  const configured = new WeakSet<pg.PoolClient>();

  async function withClient<Result>(work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const client = await pool.connect();
    try {
      if (!configured.has(client)) {
        // A connection lost between two statements fails the next one; unheard, the event would end the process.
        client.on("error", (error) => logger.debug({ err: error }, "A database connection was lost"));
        await client.query(settings);
        configured.add(client);
      }
      return await work(client);
    } finally {
      client.release();
    }
  }

  return {
    schema: options.schema,
    query: (text, params) => withClient((client) => sqlOn(client).query(text, params)),
    copy: (target, rows) => withClient((client) => sqlOn(client).copy(target, rows)),
    transaction: (work, transactionOptions) =>
      withClient(async (client) => {
        await client.query(transactionOptions?.snapshot ? "begin isolation level repeatable read read only" : "begin");
        try {
          const result = await work(sqlOn(client));
          const { command } = await client.query("commit");
          if (command !== "COMMIT") throw new Error("The transaction was rolled back by an earlier error");
          return result;
        } catch (error) {
          await client.query("rollback").catch(() => undefined);
          throw error;
        }
      }),
    close: () => pool.end(),
  };
}

function sqlOn(client: pg.PoolClient): Sql {
  return {
    query: async (text, params) => (await client.query(text, params as unknown[] | undefined)).rows,
    async copy(target: string, rows: Buffer): Promise<void> {
      const stream = client.query(copyFrom(`copy ${target} from stdin (format binary)`));
      stream.end(rows);
      await finished(stream);
    },
  };
}
