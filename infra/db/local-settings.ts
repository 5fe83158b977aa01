import pg from "pg";
import { lastOf, runPreceded, type Silent } from "./preceded.js";

/** Whatever the database's default is. It lasts only for the transaction, and must precede any query. */
const READ_COMMITTED = "set transaction_isolation = 'read committed'";

/**
 * The settings under which Meterline's SQL runs. Each transaction is given its own, in the round trip of its first
 * statement: behind a pooler, a session's would be missing from our next transaction, and present in a stranger's.
 */
export class LocalSettings {
  readonly #setLocal: readonly string[];
  readonly #beforeStatement: readonly Silent[];

  constructor(schema: string, idleTransactionMs: number) {
    const values = Object.entries({
      timezone: "UTC",
      datestyle: "ISO",
      // JIT compiles for longer than our queries run.
      jit: "off",
      idle_in_transaction_session_timeout: String(idleTransactionMs),
    });
    const path = `${pg.escapeIdentifier(schema)}, public`;
    const sets = values.map(([name, value]) => `set local ${name} = '${value}'`);
    this.#setLocal = [`set local search_path = ${path}`, ...sets];
    // Outside a block, `set local` and `set transaction` would each write a warning to the server's log.
    const calls = [["search_path", path] as const, ...values].map(
      ([name, value]) => `set_config('${name}', ${pg.escapeLiteral(value)}, true)`,
    );
    // It gives no row, which the driver would take for one of the statement's.
    this.#beforeStatement = [READ_COMMITTED, `select where concat(${calls}) is null`].map((text) => ({ text }));
  }

  begin(isSnapshot: boolean): string[] {
    return [`begin isolation level ${isSnapshot ? "repeatable read read only" : "read committed"}`, ...this.#setLocal];
  }

  /** Runs one statement as a transaction of its own. `mark` is a comment to go before it. */
  async runAlone(
    client: pg.Client,
    mark: string,
    text: string,
    params: readonly unknown[] = [],
  ): Promise<pg.QueryResult> {
    // Statements that are sent as one text, or before one Sync message, share a transaction.
    if (params.length > 0) return runPreceded(client, this.#beforeStatement, mark + text, params);
    return lastOf(await client.query(mark + [READ_COMMITTED, ...this.#setLocal, text].join("; ")));
  }
}
