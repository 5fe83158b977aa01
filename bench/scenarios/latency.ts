import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "../../infra/log/log.js";
import { type Environment, storedBytes, withEnvironment } from "../environment.js";
import { feed, withLog } from "../feed.js";
import { spread } from "../measurement.js";
import { buildBaseline, runBaseline } from "../run-baseline.js";
import { checkStored } from "../run-meterline.js";
import type { Bench, ResultTable } from "../scenario.js";
import { serve, untilDrained } from "../serve.js";
import { WORKLOAD_CATALOG, type WorkloadEvent, WorkloadStream } from "../workload.js";

const EVENTS_PER_SECOND = 5000;
const WARM_UP_EVENTS = 15 * EVENTS_PER_SECOND;
const EVENTS = WARM_UP_EVENTS + 15 * EVENTS_PER_SECOND;
const EVENT_ID = /[eE]ventId":"([^"]+)"/;

/** From an event's due time to its fact's arrival at a read-committed consumer, with both layers being stored. */
export async function run(bench: Bench): Promise<ResultTable[]> {
  buildBaseline();
  const rows: string[][] = [];
  for (let round = 0; round < bench.runs; round++) {
    for (const [name, measure] of [
      ["Meterline", ofMeterline],
      ["Kafka Streams, 100 ms commits", ofBaseline],
    ] as const) {
      const stream = new WorkloadStream(EVENTS);
      const events = [...stream.take(EVENTS)];
      const delays = await withEnvironment(bench, (env) =>
        withLog(bench, (log) => measure({ bench, env, log, stream, events })),
      );
      delays.sort((a, b) => a - b);
      rows.push([
        name,
        ...[0.5, 0.99, 1].map((share) => spread([delays[Math.ceil(share * delays.length) - 1] as number])),
      ]);
    }
  }
  return [
    { title: "latency: event to readable fact at 5,000 a second, in ms", head: ["", "p50", "p99", "Most"], rows },
  ];
}

interface Trial {
  readonly bench: Bench;
  readonly env: Environment;
  readonly log: Log;
  readonly stream: WorkloadStream;
  readonly events: readonly WorkloadEvent[];
}

async function ofMeterline(trial: Trial): Promise<number[]> {
  const { bench, env, stream } = trial;
  const server = await serve(bench, env, WORKLOAD_CATALOG);
  try {
    await untilDrained(server);
    const delays = await timeFacts(trial, `meterline.${env.name}.facts`);
    await untilDrained(server);
    await checkStored(bench, env, stream.workload);
    console.error(`Meterline stored ${Math.round((await storedBytes(bench, env)) / EVENTS)} bytes an event`);
    return delays;
  } finally {
    await server.process.stop();
  }
}

async function ofBaseline(trial: Trial): Promise<number[]> {
  const { bench, env, log, stream } = trial;
  await feed(log, env.usageTopic, []);
  let timing: Promise<number[]> | undefined;
  await runBaseline(bench, env.usageTopic, stream.workload, {
    mode: "full",
    warm: false,
    properties: ["-Dstreams.commit.interval.ms=100", "-Dkeep=true"],
    onLog(line) {
      if (line.startsWith("facts topic ")) timing = timeFacts(trial, line.slice("facts topic ".length));
    },
  });
  return timing as Promise<number[]>;
}

/** Events are due on a fixed schedule, so a stall anywhere counts against every event that it holds up. */
async function timeFacts({ env, log, events }: Trial, factsTopic: string): Promise<number[]> {
  const firstIndex = new Map(events.map(({ id }, index) => [id, index] as const).reverse());
  const delays: number[] = [];
  let startMs = Number.NaN;
  const consumer = await log.consume({
    topic: factsTopic,
    group: `latency-${factsTopic}`,
    maxBatchRecords: 10_000,
    position: async (_, topic) => ({ offset: 0, topicId: topic.id }),
    async handle({ records }) {
      const nowMs = performance.now();
      for (const { value } of records) {
        const id = EVENT_ID.exec(value?.toString("latin1", 0, 400) ?? "")?.[1] ?? "";
        const index = firstIndex.get(id) ?? 0;
        if (index >= WARM_UP_EVENTS) delays.push(nowMs - startMs - (index * 1000) / EVENTS_PER_SECOND);
        firstIndex.delete(id);
      }
    },
    stopped: async () => undefined,
  });
  await sleep(4000);
  startMs = performance.now();
  for (let sent = 0; sent < events.length; await sleep(4)) {
    const due = Math.floor(((performance.now() - startMs) * EVENTS_PER_SECOND) / 1000);
    const records = events.slice(sent, due).map((event) => ({ key: event.customer, value: JSON.stringify(event) }));
    await log.append(env.usageTopic, records);
    sent = due;
  }
  for (let waits = 0; firstIndex.size > 0 && waits < 300; waits++) await sleep(100);
  await consumer.stop();
  if (firstIndex.size > 0) throw new Error(`${firstIndex.size} events gave no fact on ${factsTopic}`);
  return delays;
}
