import { Counter, Gauge, Registry } from "prom-client";
import { z } from "zod";
import { STATUSES } from "../../../domain/events/index.js";
import { messageOf, SECOND_US } from "../../../domain/values/index.js";
import { countUnreadRecords, type UnreadRecords } from "../../../store/events/index.js";
import { countDueInvoices } from "../../../store/invoicing/index.js";
import {
  type LaneBacklog,
  ownTopicFaults,
  readBacklog,
  readFigures,
  readSourceBacklog,
  type SourceBacklog,
} from "../../../store/operations/index.js";
import { type PendingReplay, readPendingReplays } from "../../../store/replay/index.js";
import type { Runtime } from "../../runtime/index.js";
import type { App } from "../app.js";
import { withDeadline } from "../with-deadline.js";

/** Well within Prometheus's own timeout of 10 seconds. */
const DEADLINE_MS = 5000;

type Sample = readonly [value: number, labels?: Record<string, string | number>];

/** What comes from the broker is undefined while it cannot be read. */
interface Readings {
  readonly nowUs: number;
  readonly figures: Awaited<ReturnType<typeof readFigures>>;
  readonly replays: readonly PendingReplay[];
  readonly dueInvoices: number;
  readonly unread: UnreadRecords;
  readonly backlog: readonly LaneBacklog[] | undefined;
  readonly sources: readonly SourceBacklog[] | undefined;
  readonly topicFaults: readonly string[] | undefined;
}

export function addMetricsRoutes(app: App, runtime: Runtime): void {
  const { db, clock, logger, environment } = runtime;
  const response = { 200: { description: "The text format", content: { "text/plain": { schema: z.string() } } } };
  /** The outbox matters most while the broker is down, so the database's figures are served without it. */
  function fromBroker<Result>(reading: Promise<Result>): Promise<Result | undefined> {
    return withDeadline(clock, DEADLINE_MS, reading).catch((error: unknown) => {
      logger.warn(`Some metrics cannot be read: ${messageOf(error)}`);
      return undefined;
    });
  }
  app.get(
    "/metrics",
    { config: { scope: "read" }, schema: { summary: "Metrics for Prometheus", response } },
    async (_request, reply) => {
      const nowUs = clock.nowUs();
      const [[figures, replays, dueInvoices, unread], backlog, sources, topicFaults] = await Promise.all([
        withDeadline(
          clock,
          DEADLINE_MS,
          Promise.all([
            readFigures(db, nowUs),
            readPendingReplays(db),
            countDueInvoices(runtime),
            countUnreadRecords(db),
          ]),
        ),
        fromBroker(readBacklog(runtime)),
        fromBroker(readSourceBacklog(runtime)),
        fromBroker(ownTopicFaults(runtime)),
      ]);
      const registry = registryOf({ nowUs, figures, replays, dueInvoices, unread, backlog, sources, topicFaults });
      registry.setDefaultLabels({ environment: environment.key });
      return reply.type(registry.contentType).send(await registry.metrics());
    },
  );
}

/** The counts are kept in the database, so each scrape fills a registry of its own. */
function registryOf({
  nowUs,
  figures,
  replays,
  dueInvoices,
  unread,
  backlog,
  sources,
  topicFaults,
}: Readings): Registry {
  const registry = new Registry();
  function add(
    name: string,
    help: string,
    samples: readonly Sample[],
    labelNames = Object.keys(samples[0]?.[1] ?? {}),
  ): void {
    // With no label either, it would be served as 0.
    if (samples.length + labelNames.length === 0) return;
    const options = { name, help, labelNames, registers: [registry] };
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
    byLane(backlog?.filter(hasAge), ({ waitedUs }) => waitedUs / SECOND_US),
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
    "meterline_unread_records",
    "Records that are rejected for want of their schema, or that a source could not map",
    Object.entries(unread).map(([reason, records]): Sample => [records, { reason }]),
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
  add(
    "meterline_source_lag_records",
    "Records of a source that are not yet on the usage topic",
    (sources ?? []).map(({ name, lag }) => [lag, { source: name }]),
    ["source"],
  );
  add(
    "meterline_source_lag_seconds",
    "The age of the oldest of those records",
    (sources ?? []).filter(hasAge).map(({ name, waitedUs }) => [waitedUs / SECOND_US, { source: name }]),
    ["source"],
  );
  add(
    "meterline_stopped_sources",
    "Sources that are missing, cannot be read or have lost records",
    sources ? [[sources.filter(({ stopped }) => stopped !== null).length]] : [],
  );
  add(
    "meterline_topic_faults",
    "Own topics that are missing, their unsafe settings, and a ledger that is not whole",
    topicFaults ? [[topicFaults.length]] : [],
  );
  add("meterline_pending_replays", "Replays and voids that will change invoices and are not done", [[replays.length]]);
  add("meterline_replay_wait_seconds", "How long ago the oldest of them last changed its status", [
    [replays.reduce((most, { sinceUs }) => Math.max(most, nowUs - sinceUs), 0) / SECOND_US],
  ]);
  add("meterline_due_invoices", "Invoices that are due and not yet final", [[dueInvoices]]);
  add("meterline_set_aside_accounts", "Accounts that cannot be rated", [[figures.setAsideAccounts]]);
  add("meterline_open_leases", "Leases and reservations that are not returned, before and after their deadline", [
    [figures.openLeases, { state: "active" }],
    [figures.overdueLeases, { state: "overdue" }],
  ]);
  add("meterline_webhook_deliveries", "Webhooks that are not delivered", [
    [figures.pendingWebhooks, { status: "pending" }],
    [figures.failedWebhooks, { status: "failed" }],
  ]);
  add("meterline_stripe_pushes", "Invoices, credit notes and top-ups that Stripe does not have yet", [
    [figures.pendingPushes, { status: "pending" }],
    [figures.refusedPushes, { status: "refused" }],
  ]);
  add("process_cpu_seconds_total", "User and system time of this process", [[(user + system) / SECOND_US]]);
  add("process_resident_memory_bytes", "Resident memory of this process", [[process.memoryUsage.rss()]]);
  return registry;
}

function hasAge<Row extends { readonly waitedUs: number | undefined }>(row: Row): row is Row & { waitedUs: number } {
  return row.waitedUs !== undefined;
}

function byLane<Row extends { readonly lane: number }>(
  rows: readonly Row[] | undefined,
  figureOf: (row: Row) => number,
): Sample[] {
  return (rows ?? []).map((row) => [figureOf(row), { lane: row.lane }]);
}
