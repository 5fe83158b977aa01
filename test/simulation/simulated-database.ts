import type { Database, Sql } from "../../infra/db/database.js";
import type { Connection, Engine } from "./engine.js";
import { BLOCKED, InjectedFault, type Process, type Scheduler } from "./scheduler.js";

const LOCK_NOT_AVAILABLE = "55P03";
export const DEADLOCK = "40P01";

interface Session {
  /** Undefined for a statement outside any transaction. */
  readonly begin: string | undefined;
  connection?: Connection;
  /** The number of transactions that had ended when its statement last met a lock. */
  blockedAt?: number;
}

const onlyReads = (text: string) =>
  /^\s*select/.test(text) && !/for (no key |key )?(update|share)|advisory|ensure_/.test(text);

/** Every statement is an effect, so transactions interleave as they would in life, under Postgres's own locks. */
export class SimulatedDatabase {
  deadlocks = 0;
  readonly #open = new Set<Session>();
  #ended = 0;

  constructor(
    private readonly engine: Engine,
    private readonly scheduler: Scheduler,
  ) {}

  /** `committed` is told what each transaction returned, even where the process never hears of the commit. */
  connect(process: Process, committed?: (result: unknown) => void): Database {
    const alone = () => this.#sqlOf(process, { begin: undefined });
    return {
      schema: this.engine.schema,
      query: (text, params) => alone().query(text, params),
      copy: (target, rows) => alone().copy(target, rows),
      close: async () => undefined,
      transaction: async (work, options) => {
        const session = { begin: options?.snapshot ? "begin isolation level repeatable read read only" : "begin" };
        const rollBack = () => this.#end(session, "rollback");
        process.onCrash.add(rollBack);
        try {
          const result = await work(this.#sqlOf(process, session));
          const perform = async () => {
            await this.#end(session, "commit");
            if (!options?.snapshot) committed?.(result);
          };
          await this.scheduler.effect(process, {
            kind: options?.snapshot ? "request" : "commit",
            label: "commit",
            perform,
          });
          return result;
        } catch (error) {
          await this.scheduler.effect(process, { kind: "wait", label: "rollback", perform: rollBack });
          throw error;
        } finally {
          process.onCrash.delete(rollBack);
        }
      },
    };
  }

  #sqlOf(process: Process, session: Session): Sql {
    let lost = false;
    const run = async <Result>(text: string, statement: (sql: Sql) => Promise<Result>) => {
      if (lost) throw new InjectedFault();
      const reads = onlyReads(text);
      try {
        return await this.scheduler.effect<Result>(process, {
          kind: session.begin === undefined && !reads ? "commit" : "request",
          label: text,
          ready: () => session.blockedAt !== this.#ended,
          perform: () => this.#attempt(session, reads, statement),
        });
      } catch (error) {
        lost = error instanceof InjectedFault;
        throw error;
      }
    };
    return {
      query: (text, params) => run(text, (sql) => sql.query(text, params)),
      copy: (target, rows) => run(`copy ${target}`, (sql) => sql.copy(target, rows)),
    };
  }

  async #attempt<Result>(session: Session, reads: boolean, statement: (sql: Sql) => Promise<Result>) {
    const { begin } = session;
    const connection = session.connection ?? (await this.engine.take());
    if (begin) {
      const preamble = session.connection ? [] : [begin];
      session.connection = connection;
      this.#open.add(session);
      if (!reads && this.#open.size > 1) preamble.push("savepoint attempt");
      if (preamble.length > 0) await connection.client.query(preamble.join(";"));
    }
    try {
      return await statement(connection);
    } catch (error) {
      if ((error as { code?: string }).code !== LOCK_NOT_AVAILABLE) throw error;
      if (begin) await connection.client.query("rollback to attempt");
      session.blockedAt = this.#ended;
      if (!begin || [...this.#open].some(({ blockedAt }) => blockedAt !== this.#ended)) return BLOCKED;
      this.deadlocks += 1;
      throw Object.assign(new Error("deadlock detected"), { code: DEADLOCK });
    } finally {
      if (!begin) this.engine.give(connection);
    }
  }

  async #end(session: Session, verb: "commit" | "rollback"): Promise<void> {
    const { connection } = session;
    if (connection === undefined) return;
    session.connection = undefined;
    this.#open.delete(session);
    this.#ended += 1;
    const { command } = await connection.client.query(verb).finally(() => this.engine.give(connection));
    if (command !== verb.toUpperCase()) throw new Error("The transaction was rolled back by an earlier error");
  }
}
