import { onTestFinished } from "vitest";
import type { Role } from "../../services/runtime/index.js";
import { startRoles } from "../../services/serve/index.js";
import { queueReplay, replaysSettled, reportJob } from "../../store/replay/index.js";
import { withAdmin } from "../log/with-admin.js";
import { runCli } from "../support/cli.js";
import { signedSum, storedFacts } from "../support/history.js";
import { type Meterline, RATING, stackEnv, startMeterline } from "../support/meterline.js";
import { stack } from "../support/stack.js";

export const CATALOG = {
  currency: "USD",
  meters: { units: { event: "use", aggregation: "sum" } },
  plans: { basic: { charges: { units: { price: { model: "unit", unitAmount: "1" } } } } },
  defaultPlan: "basic",
};

/** Stops it at the end of the test, unless the test has. */
export function untilTestEnds<Part extends Role>(part: Part): Part {
  let stopped: Promise<void> | undefined;
  const once = { ...part, stop: () => (stopped ??= part.stop()) };
  onTestFinished(once.stop);
  return once;
}

/** A new environment of one lane on the shared servers, with no role running. */
export async function openEnvironment(more: Record<string, string> = {}) {
  const env = stackEnv({ METERLINE_PARTITIONS: "1", METERLINE_LOG_LEVEL: "silent", ...more });
  const meterline = untilTestEnds(await startMeterline({ env, catalog: CATALOG, roles: [] }));
  const run = async (roles = RATING, runtime = meterline.runtime) => untilTestEnds(await startRoles(runtime, roles));
  return { ...meterline, env, run, db: meterline.runtime.db, names: meterline.runtime.environment };
}

export type TestEnvironment = Awaited<ReturnType<typeof openEnvironment>>;

/** `meterline lanes … --json`: its exit status, and what it printed. */
export async function lanes({ env }: TestEnvironment, ...args: string[]) {
  const { code, stdout, stderr } = await runCli(["lanes", ...args, "--json"], { env });
  return { code, stderr, ...(stdout ? JSON.parse(stdout) : {}) };
}

/** Replays a customer, and returns the job once it has ended. */
export async function replayOf({ runtime }: Meterline, customer: string) {
  const id = await runtime.db.transaction((tx) => queueReplay(runtime, tx, { customer }));
  await replaysSettled(runtime);
  return reportJob(runtime.db, id);
}

/** Events `from` to `to - 1`, of one unit each. */
export function events(from: number, to: number, customer = "acme") {
  return Array.from({ length: to - from }, (_, index) => ({
    id: `e${from + index}`,
    customer,
    type: "use",
    quantity: 1,
    time: "2026-01-15T00:00:00Z",
  }));
}

/** What the stored facts add up to, by customer. */
export async function billedUnits({ runtime }: Meterline) {
  const units: Record<string, number> = {};
  for (const fact of await storedFacts(runtime.db))
    if (fact.kind === "usage" || fact.kind === "correction")
      units[fact.externalCustomerId] = (units[fact.externalCustomerId] ?? 0) + signedSum([fact]);
  return units;
}

export async function progress({ runtime }: Meterline) {
  const [row] = await runtime.db.query<{ rated: number; copied: number; issued: number }>(
    `select next_offset as rated, last_sequence as issued,
            coalesce((select position from cursors where name = 'eventSink' and lane = 0), 0) as copied
     from lanes where lane = 0`,
  );
  return row;
}

export async function factsOnTopic({ runtime }: Meterline) {
  const { records } = await runtime.log.read(runtime.environment.factsTopic, 0, 0, 1_000_000);
  return records.map(({ value }) => JSON.parse(String(value)));
}

export async function recreateTopic({ runtime }: Meterline, topic: string, partitions = 1) {
  await deleteTopic(topic);
  await runtime.log.ensureTopic(topic, partitions);
}

export function deleteTopic(topic: string) {
  return withAdmin(stack.kafkaBrokers, async (admin) => {
    await admin.deleteTopics({ topics: [topic] });
    while ((await admin.listTopics()).includes(topic));
  });
}

/** What retention does. */
export function deleteRecordsBefore(topic: string, offset: number) {
  return withAdmin(stack.kafkaBrokers, async (admin) => {
    // kafkajs finds the leader only in metadata that it has already loaded.
    await admin.fetchTopicOffsets(topic);
    await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: String(offset) }] });
  });
}
