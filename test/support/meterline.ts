import { readCatalog } from "../../domain/catalog/index.js";
import { parseInstant } from "../../domain/values/index.js";
import { type Clock, systemClock } from "../../infra/clock.js";
import { readConfig } from "../../infra/config/config.js";
import { WORKER_ROLES, type WorkerRole } from "../../infra/config/roles.js";
import { createLogger } from "../../infra/logger.js";
import { openRuntime, prepareEnvironment } from "../../services/runtime/index.js";
import { startRoles } from "../../services/serve/index.js";
import { applyCatalog } from "../../store/catalog/index.js";
import { listInvoices } from "../../store/invoicing/index.js";
import { caughtUp } from "../../store/lanes/index.js";
import { stack, uniqueEnv } from "./stack.js";

export const ADMIN_KEY = "test-admin-key-0123456789";

/** The roles that take an event as far as its stored facts. */
export const RATING: readonly WorkerRole[] = ["rater", "event-sink", "fact-sink"];

/** The variables of a new environment on the shared Kafka and Postgres. */
export function stackEnv(more: Record<string, string> = {}) {
  return {
    DATABASE_URL: stack.databaseUrl,
    KAFKA_BROKERS: stack.kafkaBrokers.join(),
    METERLINE_ENV: uniqueEnv(),
    METERLINE_API_KEY: ADMIN_KEY,
    METERLINE_PARTITIONS: "2",
    CLICKHOUSE_URL: process.env.METERLINE_TEST_CLICKHOUSE_URL ?? "",
    ...more,
  };
}

export interface MeterlineOptions {
  /** `stackEnv()` for real servers. By default it is embedded, in memory. */
  env?: Record<string, string>;
  /** YAML, JSON or an object. */
  catalog?: string | object;
  roles?: readonly WorkerRole[];
  /** The time at the start, from which the clock runs on. Records still arrive at the real time. */
  now?: string;
}

/** Meterline's roles in the test's own process. Call `stop` when done. */
export async function startMeterline({ env, catalog, roles = WORKER_ROLES, now }: MeterlineOptions = {}) {
  let skewUs = 0;
  const clock: Clock = { nowUs: () => systemClock.nowUs() + skewUs, sleep: systemClock.sleep };
  const setTime = (time: string) => {
    skewUs = (parseInstant(time) as number) - systemClock.nowUs();
  };
  if (now) setTime(now);
  // The tests' webhook receivers are on loopback.
  const variables = { METERLINE_ALLOW_PRIVATE_WEBHOOKS: "1", ...(env ?? { METERLINE_API_KEY: ADMIN_KEY }) };
  const own = readConfig(variables, undefined);
  // So any test can be run on ClickHouse.
  const url = process.env.METERLINE_TEST_CLICKHOUSE_URL;
  const database = own.storage.mode === "deployed" ? `meterline_${own.environmentKey}` : uniqueEnv();
  const config = { ...own, clickhouse: own.clickhouse ?? (url ? { url, database, cluster: undefined } : undefined) };
  const runtime = await openRuntime(config, createLogger(config.logLevel ?? "warn"), clock);
  await prepareEnvironment(runtime);
  const apply = (source: string | object) =>
    applyCatalog(runtime, readCatalog(typeof source === "string" ? source : JSON.stringify(source)));
  if (catalog) await apply(catalog);
  const running = await startRoles(runtime, roles);

  /** Objects are written as JSON, keyed by customer; anything else as it is. */
  function append(records: readonly (object | string | Buffer | null)[], lane?: number) {
    const outgoing = records.map((record) =>
      record === null || typeof record === "string" || Buffer.isBuffer(record)
        ? { key: null, value: record }
        : { key: String((record as { customer?: unknown }).customer), value: JSON.stringify(record) },
    );
    return runtime.log.append(runtime.environment.usageTopic, outgoing, lane);
  }
  return {
    runtime,
    setTime,
    apply,
    append,
    caughtUp: () => caughtUp(runtime),
    /** Appends, and waits until everything is rated and stored. */
    async send(records: Parameters<typeof append>[0], lane?: number) {
      await append(records, lane);
      await caughtUp(runtime);
    },
    invoices: async (customer?: string) => (await listInvoices(runtime, { customer, limit: 1000 })).data,
    async stop() {
      await running.stop();
      await runtime.close();
    },
  };
}

export type Meterline = Awaited<ReturnType<typeof startMeterline>>;
