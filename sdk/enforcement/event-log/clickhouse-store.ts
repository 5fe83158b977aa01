import { randomUUID } from "node:crypto";
import { invariant, MeterlineError } from "../../../domain/values/index.js";
import type { ClickHouseConnection } from "./clickhouse-connection.js";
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
} from "./event-store.js";
import { inBatches } from "./in-batches.js";
import { cellIn, LIMB_COLUMNS, limbsOf, type TextRow } from "./limbs.js";

const EVENTS_PER_INSERT = 1000;
/** ClickHouse numbers the inserts of a table as it commits them, and with this setting merges keep each row's number. */
const NUMBERED = "enable_block_number_column = 1";
/** By default ClickHouse acknowledges an insert, and drops the parts that it has merged, before the new part is on disk. */
const DURABLE = "fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1";
const POSITION = `(_block_number * ${EVENTS_PER_INSERT} + slot)`;

type First = Omit<Claimed, "isNew"> & { readonly attempt: string };

/**
 * ClickHouse has no unique key, so an insert that is retried or that loses a race leaves a second row. The row that was
 * committed first stands, and every read leaves out the others itself. Nothing rests on a merge, or on the
 * deduplication of inserts. Users' text travels only as data, never in a statement.
 */
export class ClickHouseStore implements EventStore {
  readonly appendsAtOnce = EVENTS_PER_INSERT;
  readonly eventsPerRead = 2000;
  readonly #events: string;
  readonly #readings: string;
  readonly #catalogs: string;

  // Each insert makes a part on disk, so appends that overlap share one.
  readonly claim = inBatches(EVENTS_PER_INSERT, (events: readonly NewEvent[]) => this.#claimAll(events));
  readonly addRows = inBatches<readonly SeriesRow[], void>(EVENTS_PER_INSERT, async (lists) => {
    await this.clickhouse.insert(this.#readings, lists.flat().map(readingOf));
    return [];
  });

  constructor(
    private readonly clickhouse: ClickHouseConnection,
    private readonly tablePrefix: string,
    readonly leaseStore: LeaseStore | undefined,
  ) {
    const table = (name: string): string => `\`${tablePrefix.replace(".", "`.`")}_${name}\``;
    this.#events = table("events");
    this.#readings = table("readings");
    this.#catalogs = table("catalogs");
  }

  async createTables(): Promise<void> {
    await this.leaseStore?.createLeaseTable();
    await this.clickhouse.run(`
      create table if not exists ${this.#events} (
        stream FixedString(32),
        time_us Int64,
        identity_key FixedString(32),
        checksum Int32,
        attempt UUID,
        slot UInt16,
        body String codec(ZSTD),
        projection by_identity (select identity_key, stream, time_us order by identity_key)
      ) engine = MergeTree order by (stream, time_us) settings ${NUMBERED}, ${DURABLE}, index_granularity = 1024`);
    await this.#checkEngine();
    await this.clickhouse.run(`
      create table if not exists ${this.#readings} (
        series FixedString(32),
        time_us Int64,
        seq UInt64,
        identity_key FixedString(32),
        group_json Nullable(String),
        mark Nullable(String),
        ${LIMB_COLUMNS.map((column) => `${column} Int32`).join(", ")}
      ) engine = ReplacingMergeTree order by (series, time_us, seq, identity_key)`);
    // Last, since a log that has this table is taken to have them all.
    await this.clickhouse.run(`
      create table if not exists ${this.#catalogs} (version UInt32, id UUID, time_us Int64, body String)
      engine = MergeTree order by version settings ${NUMBERED}, ${DURABLE}`);
  }

  /** A server may put an engine of its own in place of ours, as ClickHouse Cloud does. */
  async #checkEngine(): Promise<void> {
    const [name, database] = this.tablePrefix.split(".").reverse();
    const [table] = await this.clickhouse.select<{ engine: string }>(`
      select engine from system.tables
      where database = ${database === undefined ? "currentDatabase()" : `'${database}'`} and name = '${name}_events'`);
    if (table?.engine === "MergeTree") return;
    throw new MeterlineError(
      "invalidOption",
      `${this.tablePrefix}_events has the engine ${table?.engine}. Only a plain MergeTree on one server numbers ` +
        "inserts in the order of their commits, which decides between repeats. Use such a server, or db in place of clickhouse",
    );
  }

  async #claimAll(events: readonly NewEvent[]): Promise<Claimed[]> {
    const attempt = randomUUID();
    const known = await this.#firsts(events);
    const fresh = new Map<string, NewEvent>();
    for (const event of events) {
      if (!known.has(event.identity) && !fresh.has(event.identity)) fresh.set(event.identity, event);
    }
    const rows = [...fresh.values()].map(({ identity, checksum, stream, timeUs, json }, slot) => {
      return { stream, time_us: timeUs, identity_key: identity, checksum, attempt, slot, body: json };
    });
    await this.clickhouse.insert(this.#events, rows);
    // Another process may have inserted the same identity meanwhile.
    const added = await this.#firsts([...fresh.values()]);
    return events.map((event) => {
      const first = known.get(event.identity) ?? added.get(event.identity);
      invariant(first, "ClickHouse reads what it has just written, so the URL leads to one server");
      const isNew = first.attempt === attempt && fresh.get(event.identity) === event;
      return { isNew, position: first.position, checksum: first.checksum };
    });
  }

  /** By identity, the row that stands. */
  async #firsts(events: readonly { readonly identity: string }[]): Promise<Map<string, First>> {
    if (events.length === 0) return new Map();
    const isWanted = `identity_key in (${events.map(({ identity }) => key(identity)).join()})`;
    const rows = await this.clickhouse.select<{ identity_key: string; seq: string } & Omit<First, "position">>(`
      select identity_key, toString(${POSITION}) as seq, checksum, attempt from ${this.#events}
      where (stream, time_us) in (select stream, time_us from ${this.#events} where ${isWanted}) and ${isWanted}
      order by ${POSITION} limit 1 by identity_key`);
    return new Map(rows.map(({ identity_key, seq, ...first }) => [identity_key, { ...first, position: Number(seq) }]));
  }

  unread(stream: string, series: string, span: Span, limit: number): Promise<StoredEvent[]> {
    const read = `select identity_key from ${this.#readings} where series = ${key(series)} and ${within(span)}`;
    return this.#eventsWhere(stream, span, 0, `identity_key not in (${read})`, limit);
  }

  events(stream: string, span: Span, position: number, limit: number): Promise<StoredEvent[]> {
    return this.#eventsWhere(stream, span, position, "true", limit);
  }

  async #eventsWhere(stream: string, span: Span, after: number, where: string, limit: number): Promise<StoredEvent[]> {
    const rows = await this.clickhouse.select<Record<"identity" | "seq" | "us" | "body", string>>(`
      select identity_key as identity, toString(${POSITION}) as seq, toString(time_us) as us, body from ${this.#events}
      where stream = ${key(stream)} and ${within(span)} and (time_us > ${span.fromUs} or ${POSITION} > ${after}) and ${where}
      order by time_us, ${POSITION} limit ${limit}`);
    const firsts = await this.#firsts(rows);
    const page = rows.map(({ identity, seq, us, body }) => {
      return { identity, position: Number(seq), timeUs: Number(us), json: body };
    });
    const standing = page.filter(({ identity, position }) => firsts.get(identity)?.position === position);
    const last = page[limit - 1];
    if (last === undefined || standing.length === limit) return standing;
    // A short page would be taken for the last.
    const rest = { ...span, fromUs: last.timeUs };
    return [...standing, ...(await this.#eventsWhere(stream, rest, last.position, where, limit - standing.length))];
  }

  async cells(series: string, slicing: Slicing): Promise<Cell[]> {
    const { fromUs, stepUs, cutsUs } = slicing;
    const slices = ["group_json"];
    if (stepUs !== undefined) slices.push(`intDiv(time_us - (${fromUs}), ${stepUs})`);
    if (cutsUs.length > 0) slices.push(`roundDown(time_us, [${[fromUs, ...cutsUs].join()}]::Array(Int64))`);
    // A sum in ClickHouse wraps around with no error. One of nine digits a row cannot, in 128 bits.
    const sums = LIMB_COLUMNS.map((column) => `toString(sum(toInt128(r.${column}))) as ${column}`);
    const rows = await this.clickhouse.select<TextRow>(`
      select group_json, max(mark) as greatest_mark, toString(uniqExact(mark)) as distinct_marks,
        toString(min(time_us)) as first_us, toString(count()) as events, ${sums.join()}
      from (
        select * from ${this.#readings} where series = ${key(series)} and ${within(slicing)} and group_json is not null
        order by time_us, seq limit 1 by identity_key) r
      group by ${slices.join()}`);
    return rows.map((row) => cellIn(row, row.group_json as string));
  }

  async id(): Promise<string | undefined> {
    const first = `select id from ${this.#catalogs} where version = 1 order by _block_number, id limit 1`;
    return (await this.clickhouse.select<{ id: string }>(first))[0]?.id;
  }

  async hasEvents(): Promise<boolean> {
    return (await this.clickhouse.select(`select 1 from ${this.#events} limit 1`)).length > 0;
  }

  async catalogs(after: number): Promise<StoredCatalog[]> {
    const rows = await this.clickhouse.select<{ version: number; us: string; body: string }>(`
      select version, toString(time_us) as us, body from ${this.#catalogs}
      where version > ${after} order by version, _block_number, id limit 1 by version`);
    return rows.map(({ version, us, body }) => ({ version, effectiveUs: Number(us), json: body }));
  }

  addCatalog({ version, effectiveUs, json }: StoredCatalog): Promise<void> {
    return this.clickhouse.insert(this.#catalogs, [{ version, id: randomUUID(), time_us: effectiveUs, body: json }]);
  }
}

function readingOf(row: SeriesRow): object {
  const { series, timeUs, position, identity, group, mark } = row;
  const limbs = Object.fromEntries(limbsOf(row).map((limb, index) => [LIMB_COLUMNS[index], limb]));
  return { series, time_us: timeUs, seq: position, identity_key: identity, group_json: group, mark, ...limbs };
}

/** In the statement, since parameters travel in the URL, and a long list would not fit. */
function key(digest: string): string {
  invariant(/^[\da-f]{32}$/.test(digest), "a key is a digest");
  return `'${digest}'`;
}

function within({ fromUs, toUs }: Span): string {
  return `time_us >= ${fromUs} and time_us < ${toUs}`;
}
