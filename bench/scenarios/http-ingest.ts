import { once } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import { type Environment, withEnvironment } from "../environment.js";
import { type Measurement, measurementTable, type Results, record } from "../measurement.js";
import { query } from "../query.js";
import type { Bench, ResultTable } from "../scenario.js";
import { type Server, serve, untilDrained } from "../serve.js";
import { WORKLOAD_CATALOG } from "../workload.js";

const BATCH_EVENTS = 100;
const CONNECTIONS = 16;
const CUSTOMERS = 10_000;

/** `POST /events` into one `meterline serve`, which rates and stores them meanwhile. The client shares its machine. */
export async function run(bench: Bench): Promise<ResultTable[]> {
  const results: Results = {};
  for (let round = 0; round < bench.runs; round++) {
    await withEnvironment(bench, async (env) => {
      const server = await serve(bench, env, WORKLOAD_CATALOG);
      try {
        await untilDrained(server);
        const measure = startClock(server, bench.events);
        await sendAll(server, bench.events);
        const acknowledged = measure();
        await untilDrained(server);
        const stored = measure();
        await checkStored(bench, env);
        record(results, "Acknowledged", acknowledged);
        record(results, "Rated and stored", stored);
      } finally {
        await server.process.stop();
      }
    });
  }
  const title = `http-ingest: ${bench.events.toLocaleString("en-US")} events, ${BATCH_EVENTS} a request, ${CONNECTIONS} connections`;
  return [measurementTable(title, results)];
}

function startClock(server: Server, events: number): () => Measurement {
  const [startMs, startCpuSeconds] = [performance.now(), server.process.cpuSeconds()];
  return () => ({
    events,
    seconds: (performance.now() - startMs) / 1000,
    cpuSeconds: server.process.cpuSeconds() - startCpuSeconds,
    peakRssBytes: server.process.peakRssBytes(),
  });
}

function inputOf(index: number): number {
  return 1 + ((index * 31) % 4000);
}

function eventOf(index: number): string {
  const customer = `c${(index * 7919) % CUSTOMERS}`;
  return `{"id":"e${index}","customer":"${customer}","type":"llm.request","properties":{"model":"small","input":${inputOf(index)}}}`;
}

async function sendAll({ url, apiKey }: Server, events: number): Promise<void> {
  const agent = new Agent({ keepAlive: true });
  const headers = { authorization: `Bearer ${apiKey}`, "content-type": "application/json" };
  let next = 0;
  async function connection(): Promise<void> {
    while (next < events) {
      const batch = Array.from({ length: Math.min(BATCH_EVENTS, events - next) }, () => eventOf(next++));
      const sent = request(`${url}/events`, { method: "POST", agent, headers }).end(`[${batch.join()}]`);
      const [response] = (await once(sent, "response")) as [IncomingMessage];
      const answer = (await json(response)) as { accepted?: number };
      if (answer.accepted !== batch.length) throw new Error(`POST /events answered ${JSON.stringify(answer)}`);
    }
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, connection)).finally(() => agent.destroy());
}

async function checkStored(bench: Bench, { schema }: Environment): Promise<void> {
  let expected = 0;
  for (let index = 0; index < bench.events; index++) expected += inputOf(index);
  const [stored] = await query<{ quantity: string }>(
    bench,
    `select sum(sign * transformed_quantity) as quantity from ${schema}.processed_usage_facts`,
  );
  if (Number(stored?.quantity) !== expected)
    throw new Error(`Meterline rated ${stored?.quantity} units of ${expected}`);
}
