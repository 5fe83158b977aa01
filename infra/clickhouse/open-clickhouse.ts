import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { ClickHouseError, ClickHouseLogLevel, createClient } from "@clickhouse/client";
import type { Logger } from "pino";
import { MeterlineError, messageOf } from "../../domain/values/index.js";
import type { ClickHouse, ClickHouseSettings } from "./clickhouse.js";

const REQUEST_TIMEOUT_MS = 300_000;
/** A sink holds its cursor's lock meanwhile. */
const INSERT_TIMEOUT_MS = 25_000;
const MAX_QUORUM_PAUSE_MS = 100;

/** Each is stated, since a server's defaults differ between versions and profiles. */
const SETTINGS = {
  output_format_json_quote_64bit_integers: 0,
  output_format_json_quote_decimals: 1,
  max_query_size: "268435456",
  async_insert: 0,
  insert_deduplicate: 0,
  mutations_sync: "2",
  join_use_nulls: 0,
  do_not_merge_across_partitions_select_final: 1,
  use_query_cache: 0,
  // Otherwise a server says 200 with its first rows, and the client does not read the rest of a command's answer.
  wait_end_of_query: 1,
  input_format_allow_errors_num: "0",
  input_format_allow_errors_ratio: 0,
  // With any other mode, a limit that the profile sets would cut a result short and say nothing.
  read_overflow_mode: "throw",
  result_overflow_mode: "throw",
  timeout_overflow_mode: "throw",
  group_by_overflow_mode: "throw",
  sort_overflow_mode: "throw",
  distinct_overflow_mode: "throw",
  set_overflow_mode: "throw",
  join_overflow_mode: "throw",
} as const;

/** Most replicas have a row before it is acknowledged, and one that lacks such a row refuses to answer. */
const REPLICATED = { insert_quorum: "auto", insert_quorum_parallel: 0, select_sequential_consistency: "1" } as const;

/** It connects on first use, and creates its database and runs `schema` before anything else. */
export function openClickHouse(
  { url, database, cluster }: ClickHouseSettings,
  schema: readonly string[],
  logger: Logger,
): ClickHouse {
  const options = { url, request_timeout: REQUEST_TIMEOUT_MS, log: { level: ClickHouseLogLevel.OFF } };
  const client = createClient({
    ...options,
    database,
    clickhouse_settings: { ...SETTINGS, ...(cluster === undefined ? {} : REPLICATED) },
  });
  let prepared: Promise<void> | undefined;

  async function prepare(): Promise<void> {
    const outside = createClient(options);
    const query = `create database if not exists "${database}"${cluster === undefined ? "" : ` on cluster "${cluster}"`}`;
    await outside.command({ query }).finally(() => outside.close());
    for (const statement of schema) await client.command({ query: statement });
  }

  /** The API passes the message on, so the cause, which may name the server, is kept out of it. */
  function outage(cause: unknown): MeterlineError {
    logger.warn({ type: cause instanceof ClickHouseError ? cause.type : undefined }, `ClickHouse: ${messageOf(cause)}`);
    const message = "ClickHouse, which holds the history, did not answer. Try again.";
    return Object.assign(new MeterlineError("historyUnavailable", message), { cause: messageOf(cause) });
  }

  async function call<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      // Only once: tables that go missing later must not come back empty under a reader.
      prepared ??= prepare().catch((error) => {
        prepared = undefined;
        throw error;
      });
      await prepared;
      return await work();
    } catch (error) {
      throw outage(error);
    }
  }

  /** A replicated table refuses an insert while another waits for its quorum, and every lane writes to the same tables. */
  async function insertInTurn(table: string, lines: Buffer): Promise<void> {
    const signal = AbortSignal.timeout(INSERT_TIMEOUT_MS);
    for (;;) {
      try {
        const values = Readable.from([lines], { objectMode: false });
        await client.insert({ table, values, format: "TabSeparated", abort_signal: signal });
        return;
      } catch (error) {
        if (!(error instanceof ClickHouseError) || error.type !== "UNSATISFIED_QUORUM_FOR_PREVIOUS_WRITE") throw error;
        await sleep(Math.random() * MAX_QUORUM_PAUSE_MS);
        if (signal.aborted) throw error;
      }
    }
  }

  return {
    database,
    identity: client,
    query: <Row>(query: string) => call(async () => (await client.query({ query, format: "JSONEachRow" })).json<Row>()),
    async *stream<Row>(query: string): AsyncGenerator<Row[]> {
      const result = await call(() => client.query({ query, format: "JSONEachRow" }));
      try {
        for await (const rows of result.stream<Row>()) yield rows.map((row) => row.json());
      } catch (error) {
        throw outage(error);
      } finally {
        result.close();
      }
    },
    command: (query) => call(async () => void (await client.command({ query }))),
    async insert(table, columns, lines): Promise<void> {
      if (lines === "") return;
      await call(() => insertInTurn(`${table} (${columns})`, Buffer.from(lines)));
    },
    close: () => client.close(),
  };
}
