import pg from "pg";
import type { Logger } from "pino";

/**
 * A worker frozen in the middle of a statement, such as a COPY, is not idle, so no timeout of the server ends it. The
 * server shows it as waiting for its client. Only Meterline's own sessions in this environment are ended.
 */
const END_FROZEN_BLOCKERS = `select pid, pg_terminate_backend(pid) from pg_stat_activity
  where pid = any(array(select unnest(pg_blocking_pids(waiting)) from unnest($1::int[]) waiting))
    and application_name = current_setting('application_name') and usename = session_user
    and wait_event in ('ClientRead', 'ClientWrite') and state = 'active'
    and state_change < now() - $2 * interval '1 millisecond'`;

/** The sessions that owe an answer. One that has long waited for its client never got the request, or has answered. */
const WORKING = `select pid from pg_stat_activity where pid = any($1::int[])
  and (wait_event is null or wait_event not in ('ClientRead', 'ClientWrite')
       or state_change > now() - $2 * interval '1 millisecond')`;

interface Statement {
  readonly client: pg.PoolClient;
  readonly pid: number;
  readonly sentMs: number;
}

/**
 * Looks into statements that have gone unanswered for `limitMs`, on a connection of its own. It ends the frozen
 * session that one waits for, and drops a connection that has died without a word. A slow statement is left alone.
 */
export class StallWatch {
  readonly #unanswered = new Set<Statement>();
  readonly #timer: NodeJS.Timeout;
  #looking = false;

  constructor(
    private readonly connection: pg.ClientConfig,
    private readonly limitMs: number,
    private readonly logger: Logger,
  ) {
    this.#timer = setInterval(() => void this.#look(), Math.min(limitMs / 2, 5000)).unref();
  }

  /** `pid` is the client's session, or 0 while that is not known. */
  async watch<Result>(client: pg.PoolClient, pid: number, answer: Promise<Result>): Promise<Result> {
    const statement = { client, pid, sentMs: performance.now() };
    this.#unanswered.add(statement);
    try {
      return await answer;
    } finally {
      this.#unanswered.delete(statement);
    }
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  async #look(): Promise<void> {
    const stalled = [...this.#unanswered].filter(({ sentMs }) => performance.now() - sentMs > this.limitMs);
    if (stalled.length === 0 || this.#looking) return;
    this.#looking = true;
    const observer = new pg.Client({ ...this.connection, query_timeout: this.connection.connectionTimeoutMillis });
    observer.on("error", (error) => this.logger.debug({ err: error }, "A database connection was lost"));
    try {
      await observer.connect();
      const params = [stalled.map(({ pid }) => pid), this.limitMs / 2];
      const working = new Set((await observer.query(WORKING, params)).rows.map(({ pid }) => pid));
      for (const statement of stalled) {
        if (working.has(statement.pid) || !this.#unanswered.has(statement)) continue;
        statement.client.connection.stream.destroy(new Error("The database connection has gone silent"));
      }
      for (const { pid } of (await observer.query(END_FROZEN_BLOCKERS, [params[0], this.limitMs])).rows) {
        this.logger.warn({ pid }, "Ended the database session of a frozen worker, to free its locks");
      }
    } catch (error) {
      this.logger.warn({ err: error }, "A statement is unanswered, and the database cannot be asked why");
    } finally {
      observer.end().catch(() => undefined);
      this.#looking = false;
    }
  }
}
