import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Environment, withEnvironment } from "../environment.js";
import { query } from "../query.js";
import type { Bench, ResultTable } from "../scenario.js";
import { type Server, serve, untilDrained } from "../serve.js";
import { checkTotal, fillTopic, WORKLOAD_CATALOG, type Workload } from "../workload.js";

const EVENTS_PER_CUSTOMER = 100;
const TICK_MS = 200;
const LIVE_EVENTS_PER_TICK = 200;
const LIMIT_MS = 600_000;

interface Closing {
  readonly invoices: number;
  readonly seconds: number;
  readonly liveSent: number;
  readonly liveRated: number;
}

/** From a month that has fallen due to every invoice final, at three sizes, while the same customers send usage. */
export async function run(bench: Bench): Promise<ResultTable[]> {
  const rows: string[][] = [];
  for (const share of [4, 2, 1]) {
    const runs: Closing[] = [];
    for (let round = 0; round < bench.runs; round++) {
      runs.push(await withEnvironment(bench, (env) => measure(bench, env, Math.ceil(bench.events / share))));
    }
    const median = runs.sort((a, b) => a.seconds - b.seconds)[runs.length >> 1] as Closing;
    const { invoices, seconds, liveSent, liveRated } = median;
    rows.push([
      invoices.toLocaleString("en-US"),
      seconds.toFixed(1),
      ((seconds * 1000) / invoices).toFixed(2),
      liveSent.toLocaleString("en-US"),
      liveRated.toLocaleString("en-US"),
    ]);
  }
  const head = ["Customers", "Seconds", "ms a customer", "Live events sent", "Rated by the end"];
  return [{ title: "close: a month's invoices made final under live traffic (median run)", head, rows }];
}

async function measure(bench: Bench, env: Environment, events: number): Promise<Closing> {
  const customers = Math.ceil(events / EVENTS_PER_CUSTOMER);
  const workload = await fillTopic(bench, env.usageTopic, { events, customers });
  const server = await serve(bench, env, WORKLOAD_CATALOG);
  try {
    await untilDrained(server);
    const startMs = performance.now();
    // The workload's month is history, which closes only on request. This is what the end of its grace time would do.
    const { length: invoices } = await query(
      bench,
      `update ${env.schema}.periods set closes_by_itself = true returning id`,
    );
    let progress = { final: 0, decided: 0 };
    let liveSent = 0;
    for (let tick = 1; progress.final < invoices; tick++) {
      server.process.assertRunning();
      if (performance.now() - startMs > LIMIT_MS) throw server.process.failure(`finalized only ${progress.final}`);
      await sendLive(server, liveSent, customers);
      liveSent += LIVE_EVENTS_PER_TICK;
      await sleep(Math.max(startMs + tick * TICK_MS - performance.now(), 0));
      progress = await readProgress(bench, env);
    }
    const seconds = (performance.now() - startMs) / 1000;
    await checkInvoices(bench, env, workload, invoices);
    return { invoices, seconds, liveSent, liveRated: progress.decided - workload.records };
  } finally {
    await server.process.stop();
  }
}

async function sendLive({ url, apiKey }: Server, sent: number, customers: number): Promise<void> {
  const events = Array.from({ length: LIVE_EVENTS_PER_TICK }, (_, index) => ({
    id: randomUUID(),
    customer: `c${(sent + index) % customers}`,
    type: "llm.request",
    properties: { input: 1000 },
  }));
  const response = await fetch(`${url}/events`, {
    method: "POST",
    headers: { authorization: `Bearer ${apiKey}`, "content-type": "application/json" },
    body: JSON.stringify(events),
  });
  const answer = await response.text();
  if (response.status !== 202) throw new Error(`Live events were refused: ${answer}`);
}

async function readProgress(bench: Bench, { schema }: Environment): Promise<{ final: number; decided: number }> {
  const [row] = await query<{ final: string; decided: string }>(
    bench,
    `select (select count(*) from ${schema}.invoices) as final, (select sum(next_offset) from ${schema}.lanes) as decided`,
  );
  return { final: Number(row?.final), decided: Number(row?.decided) };
}

async function checkInvoices(bench: Bench, { schema }: Environment, workload: Workload, count: number): Promise<void> {
  const [billed] = await query<{ total: string; last: string }>(
    bench,
    `select sum((line->>'exactAmount')::numeric) as total, max(number) as last
     from ${schema}.invoices, json_array_elements(document->'lines') line`,
  );
  if (!billed || Number(billed.last) !== count) throw new Error(`${count} invoices end at number ${billed?.last}`);
  checkTotal("The final invoices", billed.total, workload);
}
