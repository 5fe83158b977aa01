import { execFile } from "node:child_process";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { EXIT } from "../../cli/exit-status.js";
import { readCatalog } from "../../domain/catalog/index.js";
import { readConfig } from "../../infra/config/config.js";
import { ALL_ROLES } from "../../infra/config/roles.js";
import { createLogger } from "../../infra/logger.js";
import { freePort, startClickHouse, startKafka, startPostgres, startRegistry } from "../../scripts/stack/index.js";
import { openRuntime, prepareEnvironment } from "../../services/runtime/index.js";
import { applyCatalog } from "../../store/catalog/index.js";
import { startDatabaseProxy } from "./database-proxy.js";
import { CLI, RoleProcess } from "./role-process.js";
import { CATALOG, SOURCE_TOPIC } from "./workload.js";

/** Of a group member, of an idle transaction, and of a broker. */
export const TIMEOUT_MS = 3000;
const API_KEY = "chaos-admin-key-0123456789";

export type Deployment = Awaited<ReturnType<typeof startDeployment>>;

/** Why the last attempt failed, for the report of a run that never settles. */
export let lastRefusal: unknown;

/** What a client does in an outage. The run's deadline bounds it. */
export async function persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      lastRefusal = error;
      await sleep(300);
    }
  }
}

export async function until(holds: () => Promise<unknown>): Promise<void> {
  while (!(await persist(holds))) await sleep(250);
}

/** Three brokers, Postgres, a registry, and a process for each role with a second rater. All are its own, on loopback. */
export async function startDeployment(onStop: (stop: () => Promise<unknown>) => void, onClickHouse = false) {
  async function own<Server extends { stop(): Promise<unknown> }>(starting: Promise<Server>): Promise<Server> {
    const server = await starting;
    onStop(() => server.stop());
    return server;
  }
  const [kafka, postgres] = await Promise.all([
    own(
      startKafka({
        brokers: 3,
        jvmArgs: ["-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"],
        config: {
          "broker.session.timeout.ms": TIMEOUT_MS,
          "broker.heartbeat.interval.ms": 500,
          "replica.lag.time.max.ms": 2 * TIMEOUT_MS,
          "leader.imbalance.check.interval.seconds": 5,
          "log.cleaner.dedupe.buffer.size": 4_000_000,
        },
      }),
    ),
    own(startPostgres({ config: { shared_buffers: "512MB", max_wal_size: "512MB" } })),
  ]);
  const registry = await own(startRegistry());
  const clickhouse = onClickHouse ? await own(startClickHouse()) : undefined;
  const env = {
    CLICKHOUSE_URL: clickhouse?.url ?? "",
    KAFKA_BROKERS: kafka.brokers.join(),
    KAFKA_REPLICATION_FACTOR: "3",
    KAFKA_SESSION_TIMEOUT_MS: String(TIMEOUT_MS),
    SCHEMA_REGISTRY_URL: registry.url,
    METERLINE_ENV: "chaos",
    METERLINE_API_KEY: API_KEY,
    METERLINE_IDLE_TRANSACTION_MS: String(TIMEOUT_MS),
    METERLINE_LEASE_WRITE_OFF_MS: String(TIMEOUT_MS),
  };
  // The checks are long statements, and the process that makes them is never frozen.
  const direct = { ...env, DATABASE_URL: postgres.url, METERLINE_IDLE_TRANSACTION_MS: "600000" };
  const config = readConfig(direct, undefined);
  const runtime = await openRuntime(config, createLogger("silent"));
  // A new cluster refuses topics until every broker has registered.
  await persist(() => runtime.log.ensureTopic(SOURCE_TOPIC, 2));
  await prepareEnvironment(runtime);
  await applyCatalog(runtime, readCatalog(JSON.stringify(CATALOG)));

  const logDir = await mkdtemp(join(tmpdir(), "meterline-chaos-"));
  const port = await freePort();
  const processes: RoleProcess[] = [];
  for (const [index, role] of [...ALL_ROLES, "rater"].entries()) {
    const proxy = await own(startDatabaseProxy(postgres.url));
    const args = role === "api" ? ["--port", String(port)] : [];
    const member = new RoleProcess(role, proxy, { args, env, logFile: join(logDir, `${index}-${role}.log`) });
    onStop(() => member.kill());
    member.start();
    processes.push(member);
  }

  const server = { url: `http://127.0.0.1:${port}`, apiKey: API_KEY };
  /** Each text in which a final invoice was shown, by its id. */
  const shown = new Map<string, Set<string>>();

  /** Repeats a request until it succeeds. */
  function call(method: string, path: string, body?: unknown, idempotencyKey?: string) {
    return persist(async () => {
      const response = await fetch(server.url + path, {
        method,
        body: JSON.stringify(body),
        headers: {
          authorization: `Bearer ${API_KEY}`,
          ...(body === undefined ? {} : { "content-type": "application/json" }),
          ...(idempotencyKey ? { "idempotency-key": idempotencyKey } : {}),
        },
        signal: AbortSignal.timeout(30_000),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
      const answer = JSON.parse(text);
      for (const invoice of path.startsWith("/invoices") ? (answer.data ?? [answer]) : []) {
        if (invoice.status === "final")
          shown.set(invoice.id, (shown.get(invoice.id) ?? new Set<string>()).add(JSON.stringify(invoice)));
      }
      return answer;
    });
  }

  /** Runs a command as an operator would. It may end with the status that asks for attention. */
  async function meterline(...args: string[]) {
    const running = promisify(execFile)(process.execPath, [CLI, ...args, "--json"], { env: direct });
    onStop(async () => running.child.kill("SIGKILL"));
    return JSON.parse(
      (await running.catch((error) => (error.code === EXIT.attention ? error : Promise.reject(error)))).stdout,
    );
  }
  return { kafka, postgres, registry, clickhouse, runtime, processes, logDir, server, shown, call, meterline };
}
