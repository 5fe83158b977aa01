import pg from "pg";
import type { Logger } from "pino";
import type { Connection } from "./connection.js";
import { ConnectionPool } from "./connection-pool.js";
import type { Database } from "./database.js";
import { asOutage, statementFault } from "./faults.js";
import { LocalSettings } from "./local-settings.js";
import { OpenTransaction } from "./open-transaction.js";
import { StallWatch } from "./stall-watch.js";
import { TlsSettings } from "./tls-settings.js";

export interface PostgresOptions {
  readonly url: string;
  readonly schema: string;
  /** The server ends a transaction that is idle for this long, which frees the locks of a frozen worker. */
  readonly idleTransactionMs?: number;
  /** Where `PGSSLMODE` and its like are read. By default this process's. */
  readonly env?: NodeJS.ProcessEnv;
}

const MAX_CONNECTIONS = 10;

/** Connects on first use, so it can be opened while the server is down. It keeps nothing in a session. */
export function openPostgres(options: PostgresOptions, logger: Logger): Database & Required<Pick<Database, "apart">> {
  const { url, schema, idleTransactionMs = 30_000, env = process.env } = options;
  const tls = new TlsSettings(url, env);
  const settings = new LocalSettings(schema, idleTransactionMs);
  const pools: ConnectionPool[] = [];
  function openPool(connections: number): ConnectionPool {
    const pool = new ConnectionPool(tls, schema, connections, logger);
    pools.push(pool);
    return pool;
  }
  const stalls = new StallWatch(openPool(1), idleTransactionMs, logger);
  const apart = (connections: number): Pooled => ({ schema, ...runOn(openPool(connections), settings, stalls) });
  async function close(): Promise<void> {
    await Promise.all(pools.map((pool) => pool.close())).finally(() => stalls.stop());
  }
  return { ...apart(MAX_CONNECTIONS), apart, close };
}

type Pooled = Omit<Database, "apart" | "close">;

function runOn(pool: ConnectionPool, settings: LocalSettings, stalls: StallWatch): Omit<Pooled, "schema"> {
  async function withClient<Result>(work: (client: Connection) => Promise<Result>): Promise<Result> {
    const client = await pool.take();
    try {
      return await work(client);
    } catch (error) {
      if (error instanceof pg.DatabaseError) throw statementFault(error);
      throw client.isLost ? asOutage(error) : error;
    } finally {
      client.release();
    }
  }

  const transaction: Database["transaction"] = (work, options) =>
    withClient(async (client) => {
      const open = new OpenTransaction(client, stalls, settings.begin(options?.snapshot ?? false));
      try {
        const result = await work(open.sql);
        await open.commit();
        return result;
      } catch (error) {
        await open.rollBack().catch(() => undefined);
        throw error;
      }
    });

  return {
    query: (text, params) =>
      withClient(async (client) => {
        return (await stalls.watch(client, settings.runAlone(client, client.mark, text, params))).rows;
      }),
    copy: (target, rows) => transaction((tx) => tx.copy(target, rows)),
    transaction,
  };
}
