import { type ClickHouseClient, createClient } from "@clickhouse/client";
import { startClickHouse } from "../../scripts/stack/index.js";
import { type Environment, storedBytes, withEnvironment } from "../environment.js";
import { spread } from "../measurement.js";
import { query } from "../query.js";
import type { Bench, ResultTable } from "../scenario.js";
import { type Server, serve, untilDrained } from "../serve.js";
import { callApi } from "../with-server.js";
import { checkTotal, fillTopic, WORKLOAD_CATALOG } from "../workload.js";

const READS = 7;

/** The usual workload with its history in ClickHouse: the room that it takes, and the time of a customer's series. */
export async function run(shared: Bench): Promise<ResultTable[]> {
  const clickhouse = await startClickHouse();
  const bench = { ...shared, clickhouseUrl: clickhouse.url };
  return withEnvironment(bench, async (env) => {
    const workload = await fillTopic(bench, env.usageTopic);
    const client = createClient({ url: clickhouse.url, database: env.schema });
    const startMs = performance.now();
    const server = await serve(bench, env, WORKLOAD_CATALOG);
    try {
      await untilDrained(server);
      const rate = workload.records / ((performance.now() - startMs) / 1000);
      const stored = await first<{ total: string; events: string }>(
        client,
        `select toString(sum(total_cost)) as total, (select toString(count()) from events) as events from facts final`,
      );
      if (Number(stored.events) !== workload.records)
        throw new Error(`ClickHouse has ${stored.events} events of ${workload.records}`);
      checkTotal("Meterline", stored.total, workload);
      const series = await timeSeries(client, server);
      const rows = [
        ["Events a second, start-up included", spread([rate])],
        ...(await sizes(bench, env, client, workload.records)),
        ...series,
      ];
      return [
        {
          title: `history: ${bench.events.toLocaleString("en-US")} events in ClickHouse`,
          head: ["Measure", "Result"],
          rows,
        },
      ];
    } finally {
      await server.process.stop();
      await client.close();
    }
  }).finally(clickhouse.stop);
}

async function first<Row>(client: ClickHouseClient, text: string): Promise<Row> {
  return (await (await client.query({ query: text, format: "JSONEachRow" })).json<Row>())[0] as Row;
}

async function sizes(bench: Bench, env: Environment, client: ClickHouseClient, events: number): Promise<string[][]> {
  const each = (bytes: string | number | undefined): string => spread([Number(bytes) / events], 1);
  const rows: string[][] = [];
  for (const table of ["events", "facts", "%"]) {
    const { bytes } = await first<{ bytes: string }>(
      client,
      `select sum(bytes_on_disk) as bytes from system.parts where active and database = currentDatabase() and table like '${table}'`,
    );
    rows.push([`Bytes an event in ClickHouse, ${table === "%" ? "all tables" : table}`, each(bytes)]);
  }
  const [keys] = await query<{ bytes: string }>(bench, "select pg_total_relation_size($1) as bytes", [
    `${env.schema}.dedup_keys`,
  ]);
  return [
    ...rows,
    ["Bytes an event in Postgres, dedup keys", each(keys?.bytes)],
    ["Bytes an event in Postgres, all tables", each(await storedBytes(bench, env))],
  ];
}

/** A month by day and model, for the median customer and the busiest. */
async function timeSeries(client: ClickHouseClient, server: Server): Promise<string[][]> {
  const rows: string[][] = [];
  for (const [name, rank] of [
    ["median", 5000],
    ["busiest", 0],
  ] as const) {
    const { customer, events, month } = await first<Record<"customer" | "events" | "month", string>>(
      client,
      `select customer, count() as events, toString(toStartOfMonth(min(event_time))) as month from events
       group by customer order by events desc limit 1 offset ${rank}`,
    );
    const to = new Date(month);
    to.setUTCMonth(to.getUTCMonth() + 1);
    const path = `/customers/${customer}/usage/series?meter=input_tokens&from=${month}&to=${to.toISOString()}&bucket=day&groupBy=model`;
    const timesMs: number[] = [];
    for (let read = 0; read < READS; read++) {
      const startMs = performance.now();
      const { series } = await callApi<{ series: unknown[] }>(server, "GET", path);
      timesMs.push(performance.now() - startMs);
      if (series.length === 0) throw new Error(`${customer} has no series`);
    }
    rows.push([`Series of the ${name} customer (${events} events), ms`, spread(timesMs)]);
  }
  return rows;
}
