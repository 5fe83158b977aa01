import { randomBytes } from "node:crypto";
import { finished } from "node:stream/promises";
import pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import { COLUMN_PARSERS } from "../../infra/db/column-parsers.js";
import type { Sql } from "../../infra/db/database.js";
import { migrate } from "../../infra/db/migrate.js";
import { openPostgres } from "../../infra/db/postgres.js";
import { createLogger } from "../../infra/logger.js";
import { MIGRATIONS } from "../../store/migrations/index.js";

/** Deleting keeps the prepared plans and leaves dead rows. Truncating does the opposite, so it is done seldom. */
const RESETS_PER_TRUNCATE = 40;
const FIXED_ID = "00000000-0000-4000-8000-000000000001";

/** One session. It prepares each statement once, since planning would cost more than all else. */
export class Connection implements Sql {
  readonly #names = new Map<string, string>();

  constructor(readonly client: pg.Client) {}

  async query<Row>(text: string, params: readonly unknown[] = []): Promise<Row[]> {
    if (!this.#names.has(text)) this.#names.set(text, `s${this.#names.size}`);
    const { rows } = await this.client.query({ name: this.#names.get(text), text, values: [...params] });
    // Where rows lie depends on earlier seeds, and must not show.
    if (rows.length < 2 || /order by|^\s*(insert|fetch)/.test(text)) return rows;
    const keyed = rows.map((row) => ({ row, key: JSON.stringify(row) }));
    return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ row }) => row);
  }

  async copy(target: string, rows: Buffer): Promise<void> {
    await finished(this.client.query(copyFrom(`copy ${target} from stdin (format binary)`)).end(rows));
  }
}

/** A schema of its own in a real Postgres, which all the seeds of a run use in turn. */
export class Engine {
  readonly schema = `simulation_${randomBytes(6).toString("hex")}`;
  readonly #all: Connection[] = [];
  readonly #idle: Connection[] = [];
  #tables: string[] = [];
  #refill = "";
  #resets = 0;
  #janitor: Connection | undefined;

  constructor(private readonly url: string) {}

  /** The months get their partitions now, so that no seed finds a schema that another has changed. */
  async create(months: readonly string[]): Promise<void> {
    const db = openPostgres({ url: this.url, schema: this.schema }, createLogger("warn"));
    try {
      await migrate(db, MIGRATIONS);
      for (const month of months)
        await db.query("select ensure_month('event_blocks', $1), ensure_month('fact_blocks', $1)", [month]);
      await db.query("update environment set id = $1, instance_id = $1", [FIXED_ID]);
      const named = async (kind: string) => {
        const text = `select relname from pg_class where relnamespace = current_schema()::regnamespace
          and relkind = '${kind}' and relname not like 'kysely%'`;
        return (await db.query<{ relname: string }>(text)).map(({ relname }) => relname);
      };
      // Through their parents, the partitions that a run adds are emptied too.
      this.#tables = [...(await named("r")), ...(await named("p"))];
      for (const table of await named("r")) {
        await db.query(`alter table ${table} set (autovacuum_enabled = off)`);
        const [{ rows }] = await db.query<{ rows: string | null }>(`select json_agg(t)::text as rows from ${table} t`);
        if (rows === null) continue;
        this.#refill += `insert into ${table} select * from json_populate_recordset(null::${table}, ${pg.escapeLiteral(rows)});`;
      }
      for (const sequence of await named("S")) this.#refill += `select setval('${sequence}', 1, false);`;
    } finally {
      await db.close();
    }
  }

  /** Back to just after the migrations. */
  async reset(): Promise<void> {
    const empty =
      ++this.#resets % RESETS_PER_TRUNCATE === 0
        ? `truncate ${this.#tables.join()};`
        : this.#tables.map((table) => `delete from ${table};`).join("");
    // Changing the role throws away a session's plans, so this one is kept apart.
    this.#janitor ??= await this.#connect("set session_replication_role = replica; set lock_timeout = 0");
    await this.#janitor.client.query(empty + this.#refill);
  }

  /** A statement that would wait for a lock fails at once, and the scheduler tries it again when one is released. */
  async take(): Promise<Connection> {
    return this.#idle.pop() ?? this.#connect("set lock_timeout = 1; set plan_cache_mode = force_generic_plan");
  }

  give(connection: Connection): void {
    this.#idle.push(connection);
  }

  /** Outside the simulation: no effect, no fault. */
  async query<Row>(text: string, params?: readonly unknown[]): Promise<Row[]> {
    const connection = await this.take();
    return connection.query<Row>(text, params).finally(() => this.give(connection));
  }

  async drop(): Promise<void> {
    await Promise.all(this.#all.splice(0).map(({ client }) => client.end()));
    const { client } = await this.#connect("");
    await client.query(`drop schema if exists ${this.schema} cascade`).finally(() => client.end());
  }

  async #connect(settings: string): Promise<Connection> {
    const types = new pg.TypeOverrides();
    for (const [oid, parse] of Object.entries(COLUMN_PARSERS)) types.setTypeParser(Number(oid), parse);
    const client = new pg.Client({ connectionString: this.url, types });
    await client.connect();
    await client.query(`set search_path = ${this.schema}, public; set timezone = 'UTC'; set datestyle = 'ISO';
      set jit = off; set synchronous_commit = off; set max_parallel_workers_per_gather = 0; ${settings}`);
    const connection = new Connection(client);
    this.#all.push(connection);
    return connection;
  }
}
