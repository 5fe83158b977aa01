import { randomUUID } from "node:crypto";
import { type SelectQueryBuilder, sql, type UpdateObject } from "kysely";
import type { CustomerSubscription } from "../../domain/cycles/index.js";
import type { EventIdentity } from "../../domain/events/index.js";
import {
  type JobAction,
  type JobStatus,
  type ReplayJob,
  type ReplayRequest,
  statusAfter,
} from "../../domain/replay/index.js";
import { isUuid, MeterlineError } from "../../domain/values/index.js";
import { builder, instant, json, type Tables } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { Needs } from "../needs.js";

/** A job in one of these has work left that needs no one's word. */
export const ACTIVE = sql<boolean>`status in ('queued', 'running', 'promoting')`;

export const JOB_COLUMNS = [
  "id",
  "revision as book",
  "change",
  "request",
  "catalog_version as catalogVersion",
  "promotes",
  "status",
  "planned",
  "step",
  "facts",
  "created_at as createdUs",
  "pinned_at as pinnedUs",
  "void_scope as voidScope",
] as const;

/** The columns whose type the table does not tell. */
export type JobTypes = Pick<ReplayJob, "request" | "status" | "voidScope">;

function selectJobs(db: Sql): SelectQueryBuilder<Tables, "replay_jobs", ReplayJob> {
  return builder(db).selectFrom("replay_jobs").select(JOB_COLUMNS).$narrowType<JobTypes>();
}

export async function updateJob(tx: Sql, id: string, values: UpdateObject<Tables, "replay_jobs">): Promise<void> {
  await builder(tx).updateTable("replay_jobs").set(values).where("id", "=", id).execute();
}

export interface WaitingSubscription extends CustomerSubscription {
  readonly jobId: string;
}

/** The changes that wait for their replay and have not been overruled, oldest first: some customers', or to one id. */
export function waitingSubscriptions(
  db: Sql,
  of: { readonly customers?: readonly string[]; readonly id?: string },
): Promise<WaitingSubscription[]> {
  return db.query<WaitingSubscription>(
    `select j.id as "jobId", request->>'customer' as customer, subscription
     from replay_jobs j, json_array_elements(request->'subscriptions') with ordinality as given(subscription, place)
     where status in ('queued', 'running', 'promoting', 'failed')
       and (request->>'customer' = any($1::text[]) or subscription->>'id' = $2)
       and not exists (select from subscriptions s where s.id = (subscription->>'id')::uuid and s.change >= j.change)
     order by change, place`,
    [of.customers ?? [], of.id ?? null],
  );
}

/** Returns the job's id. With no `catalogVersion`, each period keeps its prices. */
export async function queueJob(
  tx: Sql,
  request: ReplayRequest,
  catalogVersion: number | null,
  nowUs: number,
): Promise<string> {
  const id = randomUUID();
  await builder(tx)
    .insertInto("replay_jobs")
    .values({
      id,
      request: json(request),
      catalog_version: catalogVersion,
      promotes: !request.dryRun,
      created_at: instant(nowUs),
      updated_at: instant(nowUs),
      base_version: sql`(select coalesce(max(version), 0) from catalog_versions)`,
    })
    .execute();
  return id;
}

/** The oldest job that has work to do. */
export function nextJob(db: Sql): Promise<ReplayJob | undefined> {
  return selectJobs(db).where(ACTIVE).orderBy("revision").limit(1).executeTakeFirst();
}

export function jobOfBook(db: Sql, book: number): Promise<ReplayJob | undefined> {
  return selectJobs(db).where("revision", "=", book).executeTakeFirst();
}

export async function readJob(db: Sql, id: string, lock: "for update" | "" = ""): Promise<ReplayJob> {
  const query = selectJobs(db).where("id", "=", id);
  const job = isUuid(id) && (await (lock ? query.forUpdate() : query).executeTakeFirst());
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
  await updateJob(tx, id, { status, updated_at: instant(nowUs), error, promotes: status === "promoting" || undefined });
}

/** Changes nothing else, so that a recovery can borrow a job and put it back as it was. */
export function putStatus(db: Sql, id: string, status: JobStatus): Promise<void> {
  return updateJob(db, id, { status });
}

export function markPlanned(tx: Sql, id: string): Promise<void> {
  return updateJob(tx, id, { planned: true });
}

export function saveUnknownEvents(tx: Sql, id: string, unknown: readonly EventIdentity[]): Promise<void> {
  return updateJob(tx, id, { unknown_events: json(unknown) });
}

/** Locks the job and counts a step, unless it has no work left. */
export function takeStep(tx: Sql, id: string): Promise<ReplayJob | undefined> {
  const update = builder(tx).updateTable("replay_jobs").set("step", sql`step + 1`).where("id", "=", id).where(ACTIVE);
  return update.returning(JOB_COLUMNS).$narrowType<JobTypes>().executeTakeFirst();
}

export async function countRebuilt(tx: Sql, { id, facts }: ReplayJob, events: number): Promise<void> {
  await tx.query("update replay_jobs set events = events + $2, facts = $3 where id = $1", [id, events, facts]);
}

/** Waits for the job's transaction in hand. So once a cancel returns, no further account is promoted. */
export function controlJob({ db, clock }: Needs<"clock" | "db">, id: string, action: JobAction): Promise<void> {
  return db.transaction(async (tx) => {
    const { status, book, request } = await readJob(tx, id, "for update");
    if (action === "promote" && request.trialAtUs !== undefined) {
      throw new MeterlineError(
        "replayConflict",
        "A trial changes no bill. Apply its catalog, or start a replay with it",
      );
    }
    const to = statusAfter(status, action);
    if (to === undefined) return;
    if (action === "promote") await refuseOutdated(tx, book);
    await setStatus(tx, id, to, clock.nowUs());
    if (action !== "resume") return;
    const accounts = builder(tx).updateTable("replay_accounts").where("book", "=", book);
    await accounts.set({ stage: "stale", error: null }).where("stage", "=", "failed").execute();
  });
}

/** A dry run is promoted on the strength of its diff, which holds only for the books that it was made from. */
async function refuseOutdated(tx: Sql, book: number): Promise<void> {
  const versions = builder(tx)
    .selectFrom(["catalog_versions as v", "replay_jobs as j"])
    .select(sql<string>`'Catalog version ' || version || ' was applied'`.as("what"))
    .where("j.revision", "=", book)
    .whereRef("v.version", ">", "j.base_version")
    .where("v.effective_at", "is not", null);
  const promotions = builder(tx)
    .selectFrom("replay_accounts as r")
    .innerJoin("accounts as a", "a.customer", "r.customer")
    .select(sql<string>`'Another replay of ' || r.customer || ' was promoted'`.as("what"))
    .where("r.book", "=", book)
    .where("r.stage", "<>", "promoted")
    .whereRef("a.revision", "<>", "r.base_revision");
  const change = await versions.unionAll(promotions).limit(1).executeTakeFirst();
  if (change) throw new MeterlineError("replayConflict", `${change.what} since this dry run. Start a new one`);
}

/** Resolves once no job has work left. */
export async function replaysSettled({ db, clock }: Needs<"clock" | "db">): Promise<void> {
  while (await nextJob(db)) await clock.sleep(25);
}
