import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { byClients } from "../by-clients.js";
import { withEnvironment } from "../environment.js";
import { query } from "../query.js";
import type { Bench, ResultTable } from "../scenario.js";
import { type Server, serve, untilDrained } from "../serve.js";
import { callApi } from "../with-server.js";
import { fillTopic, WORKLOAD_CATALOG } from "../workload.js";

const EVENTS_PER_CUSTOMER = 100;
const CLIENTS = 8;
const LIVE_EVENTS = 200;
const PAUSE_MS = 200;
const QUIET_MS = 5000;
const LIMIT_MS = 600_000;

const ADDRESS = { line1: "Große Straße 1", city: "Berlin", postalCode: "10115", country: "DE" };
const SETTINGS = {
  seller: { name: "Beispiel Cloud GmbH", taxId: "DE123456789", address: ADDRESS },
  taxes: { vat: { name: "VAT", percent: "19" } },
};
const NAMES = ["Example Ltd", "Société Générique", "Müller & Söhne", "ООО «Ромашка»", "株式会社さくら"];

/** The PDF of every invoice of a month, with Factur-X inside, while the same customers send usage. */
export function run(bench: Bench): Promise<ResultTable[]> {
  return withEnvironment(bench, async (env) => {
    const customers = Math.ceil(bench.events / EVENTS_PER_CUSTOMER);
    await fillTopic(bench, env.usageTopic, { customers });
    const server = await serve(bench, env, WORKLOAD_CATALOG);
    try {
      await untilDrained(server);
      const ids = await issueInvoices(bench, server, env.schema, customers);
      const idleCpu = server.process.cpuSeconds();
      const quiet = await ratingBeside(bench, server, env.schema, sleep(QUIET_MS));
      const quietCpu = server.process.cpuSeconds() - idleCpu;
      server.process.resetPeakRss();
      const quietMb = server.process.peakRssBytes() / 2 ** 20;
      const [startMs, startCpu] = [performance.now(), server.process.cpuSeconds()];
      const rendering = byClients(CLIENTS, ids, (id) => fetchPdf(server, id)).then(
        () => (performance.now() - startMs) / 1000,
      );
      const busy = await ratingBeside(bench, server, env.schema, rendering);
      const figures = [
        await rendering,
        server.process.cpuSeconds() - startCpu,
        server.process.peakRssBytes() / 2 ** 20,
      ];
      return [
        {
          title: `documents: PDFs for ${CLIENTS} clients, and how long ${LIVE_EVENTS} live events take to be rated`,
          head: ["PDFs", "Seconds", "CPU seconds", "Peak MB", "Rated, median ms", "Longest ms"],
          rows: [
            [0, QUIET_MS / 1000, quietCpu, quietMb, ...quiet],
            [ids.length, ...figures, ...busy],
          ].map((row) => row.map((figure) => Math.round(figure).toLocaleString("en-US"))),
        },
      ];
    } finally {
      await server.process.stop();
    }
  });
}

async function issueInvoices(bench: Bench, server: Server, schema: string, customers: number): Promise<string[]> {
  await callApi(server, "PUT", "/catalog", { ...JSON.parse(readFileSync(WORKLOAD_CATALOG, "utf8")), ...SETTINGS });
  await byClients(CLIENTS, Array(customers).keys(), (index) => {
    const billing = { legalName: `${NAMES[index % NAMES.length]} ${index}`, address: ADDRESS, taxes: ["vat"] };
    return callApi(server, "PUT", `/customers/c${index}`, { billing });
  });
  // The workload's month is history, which closes only on request.
  const due = await query(
    bench,
    `update ${schema}.periods set closes_by_itself = true where end_at < now() returning id`,
  );
  for (const endMs = performance.now() + LIMIT_MS; performance.now() < endMs; await sleep(1000)) {
    const finals = await query<{ id: string }>(bench, `select id from ${schema}.invoices`);
    if (finals.length >= due.length) return finals.map(({ id }) => id);
  }
  throw server.process.failure("did not finalize the invoices");
}

async function fetchPdf({ url, apiKey }: Server, id: string): Promise<void> {
  const response = await fetch(`${url}/invoices/${id}/pdf`, { headers: { authorization: `Bearer ${apiKey}` } });
  const bytes = Buffer.from(await response.arrayBuffer());
  if (!response.ok || !bytes.includes("factur-x.xml"))
    throw new Error(`${id} is no e-invoice: ${bytes.subarray(0, 300)}`);
}

/** Sends batches until the work ends. Returns the median and the longest time until a batch was rated. */
async function ratingBeside(bench: Bench, server: Server, schema: string, work: Promise<unknown>): Promise<number[]> {
  const rated = async (): Promise<number> =>
    Number((await query<{ sum: string }>(bench, `select sum(next_offset) from ${schema}.lanes`))[0]?.sum);
  const ended = work.then(() => true);
  ended.catch(() => undefined);
  const timesMs: number[] = [];
  do {
    const events = Array.from({ length: LIVE_EVENTS }, (_, index) => {
      return { id: randomUUID(), customer: `c${index}`, type: "llm.request", properties: { input: 1000 } };
    });
    const [target, startMs] = [(await rated()) + LIVE_EVENTS, performance.now()];
    await callApi(server, "POST", "/events", events);
    while ((await rated()) < target) await sleep(20);
    timesMs.push(performance.now() - startMs);
  } while (!(await Promise.race([ended, sleep(PAUSE_MS)])));
  timesMs.sort((a, b) => a - b);
  return [timesMs[timesMs.length >> 1] ?? 0, timesMs.at(-1) ?? 0];
}
