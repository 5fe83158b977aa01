import { randomUUID } from "node:crypto";
import { formatPath } from "../domain/catalog/problem.js";
import type { Subscription } from "../domain/periods/subscription.js";
import type { ReplayRequest } from "../domain/replay/request.js";
import { isUuid } from "../domain/values/derived-id.js";
import { MeterlineError } from "../domain/values/error.js";
import { formatInstant } from "../domain/values/instant.js";
import type { Sql } from "../infra/db/database.js";
import { laneCount } from "./lanes.js";
import type { Runtime } from "./runtime.js";

export const JOB_STATUSES = ["queued", "running", "ready", "promoting", "promoted", "cancelled", "failed"] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

/** A job in one of these has work left that needs no one's word. */
export const ACTIVE = "('queued', 'running', 'promoting')";

export interface ReplayJob {
  readonly id: string;
  /** The job's revision, which also numbers its rows. */
  readonly book: number;
  /** Its place among the changes to subscriptions. */
  readonly change: number;
  readonly request: ReplayRequest;
  /** Null keeps each period's pin. */
  readonly catalogVersion: number | null;
  /** False for a dry run, until it is told to promote. */
  readonly promotes: boolean;
  readonly status: JobStatus;
  readonly planned: boolean;
  /** Counts the transactions that have worked on it. */
  readonly step: number;
  /** How many per-event facts it has numbered. */
  readonly facts: number;
  readonly createdUs: number;
}

export const JOB_COLUMNS = `id, revision as book, change, request, catalog_version as "catalogVersion", promotes, status,
  planned, step, facts, created_at as "createdUs"`;

/** A change to a customer's subscriptions that affects usage which has already arrived. */
export interface SubscriptionReplay {
  readonly customer: string;
  readonly fromUs: number;
  /** The subscription as it is to be. It is stored at promotion. */
  readonly subscription: Subscription;
}

/** Returns the job's id. */
export function queueSubscriptionReplay(tx: Sql, request: SubscriptionReplay, nowUs: number): Promise<string> {
  return queueJob(tx, request, null, nowUs);
}

export interface WaitingSubscription extends Pick<SubscriptionReplay, "customer" | "subscription"> {
  readonly jobId: string;
}

/** The changes that wait for their replay and have not been overruled, oldest first: a customer's, or to one id. */
export function waitingSubscriptions(sql: Sql, of: { customer?: string; id?: string }): Promise<WaitingSubscription[]> {
  return sql.query<WaitingSubscription>(
    `select id as "jobId", request->>'customer' as customer, request->'subscription' as subscription from replay_jobs j
     where status in ('queued', 'running', 'promoting', 'failed') and request->'subscription' is not null
       and (request->>'customer' = $1 or request->'subscription'->>'id' = $2)
       and not exists (
         select from subscriptions s where s.id = (request->'subscription'->>'id')::uuid and s.change >= j.change)
     order by change`,
    [of.customer ?? null, of.id?.toLowerCase() ?? null],
  );
}

/** Returns the job's id. With no `catalogVersion`, each period keeps its pin. */
export async function queueJob(
  tx: Sql,
  request: ReplayRequest,
  catalogVersion: number | null,
  nowUs: number,
): Promise<string> {
  const id = randomUUID();
  await tx.query(
    `insert into replay_jobs (id, request, catalog_version, promotes, created_at, updated_at)
     values ($1, $2::text::json, $3, $4, $5, $5)`,
    [id, JSON.stringify(request), catalogVersion, !request.dryRun, formatInstant(nowUs)],
  );
  return id;
}

/** Queues a replay under a version of the catalog, by default the current one. Returns the job's id. */
export async function queueReplay(
  runtime: Runtime,
  tx: Sql,
  request: ReplayRequest,
  version?: number,
): Promise<string> {
  const catalogs = await runtime.catalogs.load(tx);
  if (version !== undefined && !catalogs.has(version)) {
    throw new MeterlineError("invalidRequest", `catalogVersion: there is no version ${version}`);
  }
  const [misfit] = version === undefined ? [] : catalogs.checkSuccessor(catalogs.get(version));
  if (misfit) {
    const message = `in version ${version}, ${formatPath(misfit.path)} has another period or currency than it has now`;
    throw new MeterlineError("invalidRequest", `catalogVersion: ${message}`);
  }
  const lanes = await laneCount(tx);
  const unknown = Object.keys(request.offsets ?? {}).find((partition) => Number(partition) >= lanes);
  if (unknown !== undefined) {
    throw new MeterlineError(
      "invalidRequest",
      `offsets: the usage topic has partitions 0 to ${lanes - 1}, not ${unknown}`,
    );
  }
  return queueJob(tx, request, version ?? catalogs.current?.version ?? null, runtime.clock.nowUs());
}

/** The oldest job that has work to do. */
export async function nextJob(sql: Sql): Promise<ReplayJob | undefined> {
  const query = `select ${JOB_COLUMNS} from replay_jobs where status in ${ACTIVE} order by revision limit 1`;
  return (await sql.query<ReplayJob>(query))[0];
}

export async function readJob(sql: Sql, id: string, lock: "for update" | "" = ""): Promise<ReplayJob> {
  const query = `select ${JOB_COLUMNS} from replay_jobs where id = $1 ${lock}`;
  const [job] = isUuid(id) ? await sql.query<ReplayJob>(query, [id]) : [];
  if (!job) throw new MeterlineError("notFound", `There is no replay ${id}`);
  return job;
}

export async function setStatus(
  tx: Sql,
  id: string,
  status: JobStatus,
  nowUs: number,
  error: string | null = null,
): Promise<void> {
  await tx.query(
    "update replay_jobs set status = $2, updated_at = $3, error = $4, promotes = promotes or $2 = 'promoting' where id = $1",
    [id, status, formatInstant(nowUs), error],
  );
}

/** `done` are the statuses in which the action has nothing to do, so that asking twice is harmless. */
const ACTIONS = {
  promote: { from: ["ready"], to: "promoting", done: ["promoting", "promoted"] },
  cancel: { from: ["queued", "running", "ready", "promoting", "failed"], to: "cancelled", done: ["cancelled"] },
  resume: {
    from: ["cancelled", "failed"],
    to: "queued",
    done: ["queued", "running", "ready", "promoting", "promoted"],
  },
} satisfies Record<string, { from: JobStatus[]; to: JobStatus; done: JobStatus[] }>;

export type JobAction = keyof typeof ACTIONS;

/** Waits for the job's transaction in hand. So once a cancel returns, no further account is promoted. */
export function controlJob({ db, clock }: Runtime, id: string, action: JobAction): Promise<void> {
  const { from, to, done }: { from: JobStatus[]; to: JobStatus; done: JobStatus[] } = ACTIONS[action];
  return db.transaction(async (tx) => {
    const { status, book } = await readJob(tx, id, "for update");
    if (done.includes(status)) return;
    if (!from.includes(status))
      throw new MeterlineError("replayConflict", `Cannot ${action} a replay that is ${status}`);
    await setStatus(tx, id, to, clock.nowUs());
    if (action !== "resume") return;
    await tx.query("update replay_accounts set stage = 'stale', error = null where book = $1 and stage = 'failed'", [
      book,
    ]);
  });
}

/** Resolves once no job has work left. */
export async function replaysSettled({ db, clock }: Runtime): Promise<void> {
  while (await nextJob(db)) await clock.sleep(25);
}
