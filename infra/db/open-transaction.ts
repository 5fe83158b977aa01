import { finished } from "node:stream/promises";
import type pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import { codeOf } from "../../domain/values/index.js";
import type { Connection } from "./connection.js";
import type { Sql } from "./database.js";
import { runPreceded, type Silent } from "./preceded.js";
import type { StallWatch } from "./stall-watch.js";

/** The SQLSTATE of every statement after one that has failed its transaction. */
const ALREADY_FAILED = "25P02";

/** A transaction on one connection. Its `begin`, and what is deferred, go to the server with the next statement. */
export class OpenTransaction {
  readonly sql: Sql = {
    query: async (text, params = []) => (await this.#query(text, params)).rows,
    copy: async (target, rows) => {
      await this.#flush();
      const stream = this.client.query(copyFrom(`${this.client.mark}copy ${target} from stdin (format binary)`));
      await this.stalls.watch(this.client, finished(stream.end(rows)));
    },
    defer: (text, params) => void this.#waiting.push({ text, params }),
  };
  #waiting: Silent[];
  #hasBegun = false;
  #failure: unknown;

  constructor(
    private readonly client: Connection,
    private readonly stalls: StallWatch,
    begin: readonly string[],
  ) {
    this.#waiting = begin.map((text) => ({ text }));
  }

  async commit(): Promise<void> {
    const { command } = await this.#send("commit", []);
    if (command !== "COMMIT") throw new Error("The transaction was rolled back by an earlier error");
  }

  async rollBack(): Promise<void> {
    this.#waiting = [];
    if (this.#hasBegun) await this.#send("rollback", []);
  }

  /** A text with no parameters may hold several statements, and can then follow no other in its round trip. */
  #query(text: string, params: readonly unknown[]): Promise<pg.QueryResult> {
    if (this.#waiting.length === 0 || params.length > 0 || !text.includes(";")) return this.#send(text, params);
    return this.#flush().then(() => this.#send(text, params));
  }

  async #flush(): Promise<void> {
    const last = this.#waiting.pop();
    if (last) await this.#send(last.text, last.params ?? []);
  }

  async #send(statement: string, params: readonly unknown[]): Promise<pg.QueryResult> {
    const { client, stalls } = this;
    const before = this.#waiting.splice(0).map((each) => ({ ...each, text: client.mark + each.text }));
    const text = client.mark + statement;
    this.#hasBegun = true;
    try {
      const answer = before.length === 0 ? client.query(text, [...params]) : runPreceded(client, before, text, params);
      return await stalls.watch(client, answer);
    } catch (error) {
      // Work that goes on after a failure, as Kysely's migrator does, would otherwise hide the cause.
      if (codeOf(error) !== ALREADY_FAILED || this.#failure === undefined) this.#failure = error;
      throw this.#failure;
    }
  }
}
