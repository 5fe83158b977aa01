import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { byClients } from "./by-clients.js";
import type { Environment } from "./environment.js";
import { query } from "./query.js";
import type { Bench } from "./scenario.js";
import { type Server, serve, untilDrained } from "./serve.js";
import { callApi } from "./with-server.js";
import { checkTotal, fillTopic, WORKLOAD_CATALOG, type Workload } from "./workload.js";

const EVENTS_PER_CUSTOMER = 100;
const TICK_MS = 200;
const LIVE_EVENTS_PER_TICK = 200;
const TREE_CLIENTS = 4;
const LIMIT_MS = 600_000;

export interface Closing {
  readonly invoices: number;
  readonly seconds: number;
  readonly liveSent: number;
  readonly liveRated: number;
}

/** From a month that has fallen due to every invoice final. With `payer`, every customer is in that one's tree. */
export async function measureClose(bench: Bench, env: Environment, events: number, payer?: string): Promise<Closing> {
  const customers = Math.ceil(events / EVENTS_PER_CUSTOMER);
  const server = await serve(bench, env, WORKLOAD_CATALOG);
  try {
    if (payer !== undefined) await plantTree(server, payer, customers);
    const workload = await fillTopic(bench, env.usageTopic, { events, customers });
    await untilDrained(server);
    while (
      (await query(bench, `select from ${env.schema}.periods where payer is not null and not hosted`)).length > 0
    ) {
      await sleep(TICK_MS);
    }
    const startMs = performance.now();
    // The workload's month is history, which closes only on request. This is what the end of its grace time would do.
    const due = await query<{ payer: string | null }>(
      bench,
      `update ${env.schema}.periods set closes_by_itself = true returning payer`,
    );
    const invoices = due.filter((period) => period.payer === null).length;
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

async function plantTree(server: Server, payer: string, members: number): Promise<void> {
  const put = (customer: string, body: object): Promise<unknown> =>
    callApi(server, "PUT", `/customers/${customer}`, body);
  await untilDrained(server);
  await put(payer, {});
  await byClients(TREE_CLIENTS, Array(members).keys(), (index) => put(`c${index}`, { parent: payer }));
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
