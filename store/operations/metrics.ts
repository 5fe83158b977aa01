import { sql } from "kysely";
import type { Status } from "../../domain/events/index.js";
import { codeOf } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { type LaneLag, readLag } from "../lanes/index.js";
import type { Facilities, Needs } from "../needs.js";
import { readSourceProgress, type SourceProgress } from "../sources/index.js";
import { type ReadInTime, withSlowReadings } from "./slow-readings.js";

export interface LaneFigures extends Readonly<Record<Status, number>> {
  readonly lane: number;
  readonly batches: number;
  readonly batchUs: number;
  readonly outboxFacts: number;
}

export interface Totals {
  readonly setAsideAccounts: number;
  readonly openLeases: number;
  readonly overdueLeases: number;
  readonly pendingWebhooks: number;
  readonly failedWebhooks: number;
  readonly pendingPushes: number;
  readonly refusedPushes: number;
}

export interface LaneBacklog extends LaneLag {
  /** How long the oldest record that still waits has been on the topic. Undefined until it has been read. */
  readonly waitedUs: number | undefined;
}

export interface SourceBacklog extends SourceProgress {
  /** The age of the oldest record that is not yet copied, by its timestamp. Undefined until one has been read. */
  readonly waitedUs: number | undefined;
}

/** No query here takes a lock, or reads a table that grows with the events. */
export async function readFigures(
  db: Sql,
  nowUs: number,
): Promise<Totals & { readonly lanes: readonly LaneFigures[] }> {
  const firstWaiting = sql`select first_sequence from outbox o where o.lane = l.lane order by o.last_sequence limit 1`;
  const lanes = await builder(db)
    .selectFrom("lanes as l")
    .select(["lane", "rated_records as rated", "unrated_records as unrated", "duplicate_records as duplicate"])
    .select(["rejected_records as rejected", "batches", "batch_us as batchUs"])
    .select(sql<number>`coalesce(last_sequence + 1 - (${firstWaiting}), 0)`.as("outboxFacts"))
    .orderBy("lane")
    .execute();
  const totals = await builder(db)
    .selectFrom("leases")
    .select([
      sql<number>`(select count(*) from accounts where set_aside is not null)`.as("setAsideAccounts"),
      sql<number>`(select count(*) from webhook_deliveries where status = 'pending')`.as("pendingWebhooks"),
      sql<number>`(select count(*) from webhook_deliveries where status = 'failed')`.as("failedWebhooks"),
      sql<number>`(select count(*) from stripe_pushes where status = 'pending')`.as("pendingPushes"),
      sql<number>`(select count(*) from stripe_pushes where status = 'refused')`.as("refusedPushes"),
      sql<number>`count(*) filter (where deadline > ${instant(nowUs)})`.as("openLeases"),
      sql<number>`count(*) filter (where deadline <= ${instant(nowUs)} and not lapses)`.as("overdueLeases"),
    ])
    .where(sql<boolean>`not settled and not returned`)
    .executeTakeFirstOrThrow();
  return { ...totals, lanes };
}

/** The age is the waiting record's own. That of the last rated one would take a quiet night for lag. */
export async function readBacklog(runtime: Needs<"clock" | "db" | "environment" | "log">): Promise<LaneBacklog[]> {
  const { lanes } = await readLag(runtime);
  return withSlowReadings(runtime, async (readInTime) => {
    const backlog: LaneBacklog[] = [];
    for (const lag of lanes) {
      const place = { topic: runtime.environment.usageTopic, partition: lag.lane, offset: lag.oldestOffset };
      backlog.push({ ...lag, waitedUs: lag.records > 0 ? await ageUs(runtime, readInTime, "", place) : 0 });
    }
    return backlog;
  });
}

export async function readSourceBacklog(runtime: Facilities): Promise<SourceBacklog[]> {
  const sources = await readSourceProgress(runtime);
  return withSlowReadings(runtime, async (readInTime) => {
    const backlog: SourceBacklog[] = [];
    for (const source of sources) {
      const ages: (number | undefined)[] = [];
      for (const { partition, nextOffset: offset, end } of source.stopped === null ? source.partitions : []) {
        const place = { topic: source.topic, partition, offset };
        if (offset < end) ages.push(await ageUs(runtime, readInTime, source.name, place));
      }
      const known = ages.filter((age) => age !== undefined);
      backlog.push({ ...source, waitedUs: ages.length > 0 && known.length === 0 ? undefined : Math.max(0, ...known) });
    }
    return backlog;
  });
}

/** It is 0 behind an open transaction, and undefined until a quota lets the first reading through. */
async function ageUs(
  { log, clock }: Needs<"clock" | "log">,
  readInTime: ReadInTime,
  reader: string,
  { topic, partition, offset }: { topic: string; partition: number; offset: number },
): Promise<number | undefined> {
  const oldestMs = await readInTime(`${topic} ${partition} ${reader}`, async () => {
    const batch = await log.read(topic, partition, offset, 1).catch((error: unknown) => {
      // One topic that may not be read must not take the others' figures away.
      if (codeOf(error) !== "logRefused") throw error;
    });
    return batch?.records[0]?.timestampMs ?? Infinity;
  });
  return oldestMs === undefined ? undefined : Math.max(clock.nowUs() - oldestMs * 1000, 0);
}
