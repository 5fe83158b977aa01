import { randomUUID } from "node:crypto";
import { type Kysely, type QueryResult, type RawBuilder, sql } from "kysely";
import { digest, invariant } from "../../../domain/values/index.js";
import type { Dialect } from "./dialects.js";
import type {
  Cell,
  Claimed,
  EventStore,
  LeaseStore,
  NewEvent,
  SeriesRow,
  Slicing,
  Span,
  StoredCatalog,
  StoredEvent,
  StoredLeases,
} from "./event-store.js";
import { cellIn, LIMB_COLUMNS, limbsOf, type TextRow } from "./limbs.js";

type Sql = RawBuilder<unknown>;

/** SQLite takes 32,766 parameters in a statement, and a row has 22. */
const ROWS_PER_INSERT = 500;
const MAX_TRIES = 5;

/**
 * One SQL for all three databases. Users' text reaches them only as bytes, base64 or a digest, and numbers come back
 * only as text, so no setting of the server, the connection or the driver changes a result.
 */
export class SqlStore implements EventStore, LeaseStore {
  readonly leaseStore = this;
  readonly #events: Sql;
  readonly #readings: Sql;
  readonly #catalogs: Sql;
  readonly #leases: Sql;

  constructor(
    private readonly db: Kysely<unknown>,
    private readonly dialect: Dialect,
    tablePrefix: string,
  ) {
    this.#events = sql.table(`${tablePrefix}_events`);
    this.#readings = sql.table(`${tablePrefix}_readings`);
    this.#catalogs = sql.table(`${tablePrefix}_catalogs`);
    this.#leases = sql.table(`${tablePrefix}_leases`);
  }

  async createTables(): Promise<void> {
    const { serialKey, bytes, longText, tableOptions } = this.dialect;
    await this.#run(sql`
      create table if not exists ${this.#events} (
        seq ${sql.raw(serialKey)},
        identity_key varchar(32) not null unique,
        checksum integer not null,
        attempt varchar(36) not null,
        stream varchar(32) not null,
        time_us bigint not null,
        body ${sql.raw(bytes)} not null,
        unique (stream, time_us, seq)
      ) ${sql.raw(tableOptions)}`);
    await this.#run(sql`
      create table if not exists ${this.#readings} (
        series varchar(32) not null,
        time_us bigint not null,
        seq bigint not null,
        group_key varchar(32),
        group_base64 ${sql.raw(longText)},
        mark varchar(72),
        ${sql.raw(LIMB_COLUMNS.map((column) => `${column} integer not null`).join(", "))},
        primary key (series, time_us, seq)
      ) ${sql.raw(tableOptions)}`);
    await this.createLeaseTable();
    // Last, since a log that has this table is taken to have them all.
    await this.#run(sql`
      create table if not exists ${this.#catalogs} (
        version integer not null primary key,
        id varchar(36) not null,
        time_us bigint not null,
        body ${sql.raw(bytes)} not null
      ) ${sql.raw(tableOptions)}`);
  }

  async createLeaseTable(): Promise<void> {
    const { bytes, tableOptions } = this.dialect;
    await this.#run(sql`
      create table if not exists ${this.#leases} (
        customer_key varchar(32) not null primary key,
        version bigint not null,
        time_us bigint not null,
        body ${sql.raw(bytes)} not null
      ) ${sql.raw(tableOptions)}`);
  }

  async claim({ identity, checksum, stream, timeUs, json }: NewEvent): Promise<Claimed> {
    // MySQL's count of affected rows depends on a flag of the connection, so the row itself says who wrote it.
    const attempt = randomUUID();
    await this.#run(sql`
      insert into ${this.#events} (identity_key, checksum, attempt, stream, time_us, body)
      values (${sql.join([identity, checksum, attempt, stream, timeUs, Buffer.from(json)])})
      ${sql.raw(this.dialect.keepExisting)}`);
    const [first] = await this.#run<TextRow>(sql`
      select ${this.#asText("seq", "seq")}, ${this.#asText("checksum", "checksum")}, attempt
      from ${this.#events} where identity_key = ${identity}`);
    invariant(first, "the database reads what it has just written, so it is no replica");
    return { isNew: first.attempt === attempt, position: Number(first.seq), checksum: Number(first.checksum) };
  }

  async addRows(rows: readonly SeriesRow[]): Promise<void> {
    for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
      const tuples = rows.slice(start, start + ROWS_PER_INSERT).map((row) => {
        const group =
          row.group === null ? [null, null] : [digest(row.group), Buffer.from(row.group).toString("base64")];
        return sql`(${sql.join([row.series, row.timeUs, row.position, ...group, row.mark, ...limbsOf(row)])})`;
      });
      await this.#run(sql`
        insert into ${this.#readings} (series, time_us, seq, group_key, group_base64, mark, ${sql.raw(LIMB_COLUMNS.join())})
        values ${sql.join(tuples)} ${sql.raw(this.dialect.keepExisting)}`);
    }
  }

  unread(stream: string, series: string, span: Span, limit: number): Promise<StoredEvent[]> {
    const lacksRow = sql`not exists (
      select 1 from ${this.#readings} r where r.series = ${series} and r.time_us = e.time_us and r.seq = e.seq)`;
    return this.#eventsWhere(stream, span, lacksRow, limit);
  }

  events(stream: string, span: Span, position: number, limit: number): Promise<StoredEvent[]> {
    return this.#eventsWhere(stream, span, sql`(e.time_us > ${span.fromUs} or e.seq > ${position})`, limit);
  }

  async #eventsWhere(stream: string, { fromUs, toUs }: Span, condition: Sql, limit: number): Promise<StoredEvent[]> {
    const rows = await this.#run<{ seq: string; us: string; body: Uint8Array }>(sql`
      select ${this.#asText("e.seq", "seq")}, ${this.#asText("e.time_us", "us")}, e.body
      from ${this.#events} e
      where e.stream = ${stream} and e.time_us >= ${fromUs} and e.time_us < ${toUs} and ${condition}
      order by e.time_us, e.seq limit ${sql.lit(limit)}`);
    return rows.map(({ seq, us, body }) => ({
      position: Number(seq),
      timeUs: Number(us),
      json: Buffer.from(body).toString(),
    }));
  }

  async cells(series: string, { fromUs, toUs, stepUs, cutsUs }: Slicing): Promise<Cell[]> {
    // Literals, because a driver may bind a number as a double.
    const slices = [sql`group_key`];
    if (stepUs !== undefined) slices.push(sql`time_us - (time_us - ${sql.lit(fromUs)}) % ${sql.lit(stepUs)}`);
    if (cutsUs.length > 0) {
      const cases = cutsUs.map((cutUs, index) => sql`when time_us < ${sql.lit(cutUs)} then ${sql.lit(index)}`);
      slices.push(sql`case ${sql.join(cases, sql` `)} else -1 end`);
    }
    const rows = await this.#run<TextRow>(sql`
      select min(group_base64) as group_base64, max(mark) as greatest_mark,
        ${this.#asText("count(distinct mark)", "distinct_marks")},
        ${this.#asText("min(time_us)", "first_us")},
        ${this.#asText("count(*)", "events")},
        ${sql.join(LIMB_COLUMNS.map((column) => this.#asText(`sum(${column})`, column)))}
      from ${this.#readings}
      where series = ${series} and time_us >= ${fromUs} and time_us < ${toUs} and group_key is not null
      group by ${sql.join(slices)}`);
    return rows.map((row) => cellIn(row, Buffer.from(row.group_base64 as string, "base64").toString()));
  }

  async id(): Promise<string | undefined> {
    return (await this.#run<{ id: string }>(sql`select id from ${this.#catalogs} where version = 1`))[0]?.id;
  }

  async hasEvents(): Promise<boolean> {
    return (await this.#run(sql`select 1 from ${this.#events} limit 1`)).length > 0;
  }

  async catalogs(after: number): Promise<StoredCatalog[]> {
    const rows = await this.#run<{ number: string; us: string; body: Uint8Array }>(sql`
      select ${this.#asText("version", "number")}, ${this.#asText("time_us", "us")}, body
      from ${this.#catalogs} where version > ${after} order by version`);
    return rows.map(({ number, us, body }) => ({
      version: Number(number),
      effectiveUs: Number(us),
      json: Buffer.from(body).toString(),
    }));
  }

  async addCatalog({ version, effectiveUs, json }: StoredCatalog): Promise<void> {
    await this.#run(sql`
      insert into ${this.#catalogs} (version, id, time_us, body)
      values (${sql.join([version, randomUUID(), effectiveUs, Buffer.from(json)])}) ${sql.raw(this.dialect.keepExisting)}`);
  }

  async leases(customerKey: string): Promise<StoredLeases | undefined> {
    const [row] = await this.#run<{ number: string; body: Uint8Array }>(sql`
      select ${this.#asText("version", "number")}, body from ${this.#leases}
      where customer_key = ${customerKey} and version > 0`);
    return row && { version: Number(row.number), json: Buffer.from(row.body).toString() };
  }

  async replaceLeases(customerKey: string, { version, json }: StoredLeases, timeUs: number): Promise<boolean> {
    const body = Buffer.from(json);
    if (version === 1) {
      await this.#run(sql`
        insert into ${this.#leases} (customer_key, version, time_us, body)
        values (${sql.join([customerKey, 0, timeUs, body])}) ${sql.raw(this.dialect.keepExisting)}`);
    }
    // A row that matches also changes, so MySQL counts it under either setting of the connection.
    const { numAffectedRows } = await this.#execute(sql`
      update ${this.#leases} set version = ${version}, time_us = ${timeUs}, body = ${body}
      where customer_key = ${customerKey} and version = ${version - 1}`);
    return numAffectedRows === 1n;
  }

  #asText(expression: string, name: string): Sql {
    return sql.raw(`cast(${expression} as ${this.dialect.text}) as ${name}`);
  }

  async #run<Row>(statement: Sql): Promise<Row[]> {
    return (await this.#execute(statement)).rows as Row[];
  }

  /** Every statement here is safe to repeat. The loser of a race has already waited for the winner's lock. */
  async #execute(statement: Sql): Promise<QueryResult<unknown>> {
    for (let tries = 1; ; tries++) {
      try {
        return await statement.execute(this.db);
      } catch (error) {
        if (tries === MAX_TRIES || !this.dialect.races.includes((error as { code: string }).code)) throw error;
      }
    }
  }
}
