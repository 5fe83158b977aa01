import type { ClickHouseClient, ClickHouseSettings } from "@clickhouse/client";

/** A client of the official package, of whatever version the caller has. */
export type ClickHouseLike = Readonly<Record<"query" | "insert" | "command", (request: never) => Promise<unknown>>>;

// These override the client's and the user's settings, under which an answer could be stale or cut short.
const READING: ClickHouseSettings = {
  wait_end_of_query: 1,
  use_query_cache: 0,
  select_sequential_consistency: "1",
  read_overflow_mode: "throw",
  result_overflow_mode: "throw",
  timeout_overflow_mode: "throw",
  group_by_overflow_mode: "throw",
  sort_overflow_mode: "throw",
  set_overflow_mode: "throw",
};
/** An insert is a block of its own, and is stored before it is acknowledged, even if an equal one was before. */
const WRITING: ClickHouseSettings = { async_insert: 0, insert_deduplicate: 0 };

export class ClickHouseConnection {
  #client: Promise<ClickHouseClient> | undefined;

  constructor(private readonly given: string | ClickHouseLike) {}

  async select<Row>(query: string): Promise<Row[]> {
    const client = await this.#open();
    return (await client.query({ query, format: "JSONEachRow", clickhouse_settings: READING })).json<Row>();
  }

  async insert(table: string, values: readonly object[]): Promise<void> {
    if (values.length === 0) return;
    await (await this.#open()).insert({ table, values, format: "JSONEachRow", clickhouse_settings: WRITING });
  }

  async run(query: string): Promise<void> {
    await (await this.#open()).command({ query, clickhouse_settings: { wait_end_of_query: 1 } });
  }

  /** The package is loaded only for a URL, at the first use. Idle connections do not keep the process alive. */
  #open(): Promise<ClickHouseClient> {
    const { given } = this;
    this.#client ??=
      typeof given === "string"
        ? import("@clickhouse/client").then(({ createClient, ClickHouseLogLevel }) =>
            createClient({ url: given, log: { level: ClickHouseLogLevel.OFF } }),
          )
        : Promise.resolve(given as unknown as ClickHouseClient);
    return this.#client;
  }
}
