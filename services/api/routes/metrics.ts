import { Counter, Gauge, Registry } from "prom-client";
import { z } from "zod";
import { STATUSES } from "../../../domain/events/verdict.js";
import { messageOf } from "../../../domain/values/error.js";
import { SECOND_US } from "../../../domain/values/instant.js";
import { type LaneBacklog, readBacklog, readFigures } from "../../../store/metrics.js";
import type { Runtime } from "../../../store/runtime.js";
import { stoppedSources } from "../../../store/stopped-sources.js";
import type { App } from "../app.js";
import { withDeadline } from "../with-deadline.js";

/** Well within Prometheus's own timeout of 10 seconds. */
const DEADLINE_MS = 5000;

type Sample = readonly [value: number, labels?: Record<string, string | number>];
type Figures = Awaited<ReturnType<typeof readFigures>>;

export function addMetricsRoutes(app: App, runtime: Runtime): void {
  const { db, clock, logger, environment } = runtime;
  const response = { 200: { description: "The text format", content: { "text/plain": { schema: z.string() } } } };
  app.get(
    "/metrics",
    { config: { scope: "read" }, schema: { summary: "Metrics for Prometheus", response } },
    async (_request, reply) => {
      const [sources, figures, backlog] = await Promise.all([
        withDeadline(clock, DEADLINE_MS, stoppedSources(runtime)),
        withDeadline(clock, DEADLINE_MS, readFigures(db, clock.nowUs())),
        // The outbox matters most while the broker is down, so the database's figures are served without it.
        withDeadline(clock, DEADLINE_MS, readBacklog(runtime)).catch((error: unknown) => {
          logger.warn(`The lag cannot be read: ${messageOf(error)}`);
          return undefined;
        }),
      ]);
      const registry = registryOf(figures, backlog, sources.length);
      registry.setDefaultLabels({ environment: environment.key });
      return reply.type(registry.contentType).send(await registry.metrics());
    },
  );
}

/** The counts are kept in the database, so each scrape fills a registry of its own. */
function registryOf(
  figures: Figures,
  backlog: readonly LaneBacklog[] | undefined,
  stoppedSourceCount: number,
): Registry {
  const registry = new Registry();
  function add(name: string, help: string, samples: readonly Sample[]): void {
    if (samples.length === 0) return;
    const options = { name, help, labelNames: Object.keys(samples[0]?.[1] ?? {}), registers: [registry] };
    const metric = name.endsWith("_total") ? new Counter(options) : new Gauge(options);
    for (const [value, labels = {}] of samples) metric.inc(labels, value);
  }
  const { lanes } = figures;
  const { user, system } = process.cpuUsage();

  add("meterline_log_up", "1 when the usage topic could be read for this scrape", [[backlog ? 1 : 0]]);
  add(
    "meterline_lag_records",
    "Records not yet through the rater and the event sink",
    byLane(backlog, ({ records }) => records),
  );
  add(
    "meterline_lag_seconds",
    "How long the oldest of those records has waited",
    byLane(backlog, ({ waitedUs }) => waitedUs / SECOND_US),
  );
  add(
    "meterline_lane_stopped",
    "1 when the lane is not being read, and needs an operator",
    byLane(backlog, ({ stopped }) => (stopped === null ? 0 : 1)),
  );
  add(
    "meterline_verdicts_total",
    "Records by the verdict that the rater first gave them",
    lanes.flatMap((lane) => STATUSES.map((status): Sample => [lane[status], { lane: lane.lane, status }])),
  );
  add(
    "meterline_batches_total",
    "Batches that the rater has committed",
    byLane(lanes, ({ batches }) => batches),
  );
  add(
    "meterline_batch_seconds_total",
    "Time spent in the transactions of those batches, up to the commit",
    byLane(lanes, ({ batchUs }) => batchUs / SECOND_US),
  );
  add(
    "meterline_outbox_facts",
    "Facts kept in the outbox until they are published and stored",
    byLane(lanes, ({ outboxFacts }) => outboxFacts),
  );
  add("meterline_stopped_sources", "Sources with a partition that is not being read", [[stoppedSourceCount]]);
  add("meterline_set_aside_accounts", "Accounts that cannot be rated", [[figures.setAsideAccounts]]);
  add("meterline_open_leases", "Leases and reservations that are not returned, before and after their deadline", [
    [figures.openLeases, { state: "active" }],
    [figures.overdueLeases, { state: "overdue" }],
  ]);
  add("meterline_webhook_deliveries", "Webhooks that are not delivered", [
    [figures.pendingWebhooks, { status: "pending" }],
    [figures.failedWebhooks, { status: "failed" }],
  ]);
  add("process_cpu_seconds_total", "User and system time of this process", [[(user + system) / SECOND_US]]);
  add("process_resident_memory_bytes", "Resident memory of this process", [[process.memoryUsage.rss()]]);
  return registry;
}

function byLane<Row extends { readonly lane: number }>(
  rows: readonly Row[] | undefined,
  figureOf: (row: Row) => number,
): Sample[] {
  return (rows ?? []).map((row) => [figureOf(row), { lane: row.lane }]);
}
