import { sql } from "kysely";
import { z } from "zod";
import { nameSchema } from "../../domain/documents/index.js";
import { type EventIdentity, identityKey, type Status } from "../../domain/events/index.js";
import { isVoid, type JobStatus, type PeriodDiff, type VoidFilter } from "../../domain/replay/index.js";
import { decimal, formatInstant, formatMoney, formatOptionalInstant, isUuid } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { amountCursor, type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { insertRows } from "../../infra/db/rows.js";
import { JOB_COLUMNS, type JobTypes, readJob } from "./jobs.js";
import { readVoided, type Voided } from "./voids.js";

/** The public form of a job. */
export interface JobReport {
  readonly jobId: string;
  readonly kind: "replay" | "void" | "subscription" | "trial";
  readonly status: JobStatus;
  readonly revision: number;
  readonly dryRun: boolean;
  readonly catalogVersion: number | null;
  readonly customer: string | null;
  readonly from: string | null;
  readonly to: string | null;
  readonly eventCode: string | null;
  readonly offsets: Readonly<Record<string, number>> | null;
  readonly reason: string | null;
  readonly progress: Readonly<Record<"events" | "accounts" | "compared" | "promoted" | "failed", number>>;
  /** Where the job's consumer began, is and ends, in each partition. */
  readonly cursor: readonly Readonly<Record<"partition" | "from" | "next" | "until", number>>[];
  /** Of a void by identity: how many different ones it names. */
  readonly namedEvents: number | null;
  /** Of a void: the identities that no stored event has. */
  readonly unknownEvents: readonly EventIdentity[];
  /** Of a void by filter: its conditions beyond `customer`, `from` and `to`. */
  readonly filter: VoidFilter | null;
  /** Of a void: what it takes off, in the accounts compared so far. */
  readonly voided: Voided | null;
  readonly error: string | null;
  readonly createdAt: string;
  readonly updatedAt: string;
}

const PROGRESS = sql<JobReport["progress"]>`(
  select json_build_object('events', j.events, 'accounts', count(*),
           'compared', count(*) filter (where stage in ('compared', 'promoted')),
           'promoted', count(*) filter (where stage = 'promoted'), 'failed', count(*) filter (where stage = 'failed'))
  from replay_accounts where book = j.revision)`;
const CURSOR = sql<JobReport["cursor"]>`(
  select coalesce(json_agg(json_build_object(
           'partition', lane, 'from', from_offset, 'next', next_offset, 'until', until_offset) order by lane), '[]')
  from replay_lanes where book = j.revision)`;

export async function reportJob(db: Sql, id: string): Promise<JobReport> {
  await readJob(db, id);
  return (await readReports(db, { id, limit: 1 }))[0] as JobReport;
}

/** Newest first. */
export async function listJobs(db: Sql, query: PageRequest & { status?: JobStatus }): Promise<Page<JobReport>> {
  const { cursor, limit, status } = query;
  const reports = await readReports(db, { before: readCursor(cursor, z.int32()), status, limit: limit + 1 });
  return pageOf(reports, limit, (job) => job.revision);
}

async function readReports(
  db: Sql,
  only: { id?: string; before?: number; status?: JobStatus; limit: number },
): Promise<JobReport[]> {
  let query = builder(db)
    .selectFrom("replay_jobs as j")
    .select([...JOB_COLUMNS, "unknown_events as unknownEvents", "error", "updated_at as updatedUs"])
    .select([PROGRESS.as("progress"), CURSOR.as("cursor")])
    .$narrowType<JobTypes & Pick<JobReport, "unknownEvents">>();
  if (only.id !== undefined) query = query.where("id", "=", only.id);
  if (only.before !== undefined) query = query.where("revision", "<", only.before);
  if (only.status !== undefined) query = query.where("status", "=", only.status);
  const rows = await query.orderBy("revision", "desc").limit(only.limit).execute();
  const voided = await readVoided(
    db,
    rows.flatMap(({ book, request }) => (isVoid(request) ? book : [])),
  );
  return rows.map(({ id, status, book, catalogVersion, request, ...row }) => ({
    jobId: id,
    kind: isVoid(request) ? "void" : request.subscriptions ? "subscription" : request.trialAtUs ? "trial" : "replay",
    status,
    revision: book,
    dryRun: request.dryRun ?? false,
    catalogVersion,
    customer: request.customer ?? null,
    from: formatOptionalInstant(request.fromUs ?? null),
    to: formatOptionalInstant(request.toUs ?? null),
    eventCode: request.eventCode ?? null,
    offsets: request.offsets ?? null,
    reason: request.reason ?? null,
    progress: row.progress,
    cursor: row.cursor,
    namedEvents: request.voids ? new Set(request.voids.map(identityKey)).size : null,
    unknownEvents: row.unknownEvents,
    filter: request.voidFilter ?? null,
    voided: voided.get(book) ?? null,
    error: row.error,
    createdAt: formatInstant(row.createdUs),
    updatedAt: formatInstant(row.updatedUs),
  }));
}

export interface ChangedEvent extends EventIdentity {
  readonly partition: number;
  readonly offset: number;
  readonly time: string;
  readonly before: { readonly status: Status; readonly reason: string | null };
  readonly after: { readonly status: Status; readonly reason: string | null };
}

export interface DiffReport extends Page<PeriodDiff> {
  /** While the job is not yet `ready`, the diff covers only the accounts compared so far. */
  readonly status: JobStatus;
  /** Over all the periods that change, one for each currency. */
  readonly totals: readonly (Pick<PeriodDiff, "currency" | "before" | "after" | "difference"> & { periods: number })[];
  /** The first page of the events whose verdict changes, and their number. */
  readonly events: Page<ChangedEvent> & { readonly count: number };
}

export async function saveDiffs(tx: Sql, book: number, diffs: readonly PeriodDiff[]): Promise<void> {
  await insertRows(tx, "replay_diffs", diffs, {
    book: ["int", () => book],
    customer: ["text", (diff) => diff.customer],
    period_id: ["uuid", (diff) => diff.invoiceId],
    currency: ["text", (diff) => diff.currency],
    before: ["numeric", (diff) => diff.before],
    after: ["numeric", (diff) => diff.after],
    document: ["json", (diff) => JSON.stringify(diff)],
  });
}

const diffCursor = z.tuple([amountCursor, nameSchema, z.string().refine(isUuid)]);

/** The largest change first. */
export async function reportDiff(db: Sql, id: string, { cursor, limit }: PageRequest): Promise<DiffReport> {
  const { book, status } = await readJob(db, id);
  const diffs = builder(db).selectFrom("replay_diffs").where("book", "=", book);
  const size = sql<string>`-abs(after - before)`;
  const last = readCursor(cursor, diffCursor);
  const rest = last ? diffs.where(sql<boolean>`(${size}, customer, period_id) > (${sql.join(last)})`) : diffs;
  const rows = await rest
    .select([size.as("rank"), "document"])
    .$narrowType<{ document: PeriodDiff }>()
    .orderBy(size)
    .orderBy("customer")
    .orderBy("period_id")
    .limit(limit + 1)
    .execute();
  const { data, next } = pageOf(rows, limit, ({ rank, document }) => [rank, document.customer, document.invoiceId]);
  const sums = await diffs
    .select(({ fn }) => [
      "currency",
      fn.countAll<number>().as("periods"),
      fn.sum<string>("before").as("before"),
      fn.sum<string>("after").as("after"),
    ])
    .groupBy("currency")
    .orderBy("currency")
    .execute();
  const totals = sums.map(({ currency, periods, ...sum }) => {
    const [before, after] = [decimal(sum.before), decimal(sum.after)];
    const money = (amount: bigint): string => formatMoney(amount, currency);
    return { currency, periods, before: money(before), after: money(after), difference: money(after - before) };
  });
  const changed = await builder(db)
    .selectFrom("replay_verdicts")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where("book", "=", book)
    .executeTakeFirst();
  const events = { count: changed?.count ?? 0, ...(await listChangedEvents(db, id, { limit })) };
  return { data: data.map((row) => row.document), next, status, totals, events };
}

/** By partition and offset. */
export async function listChangedEvents(
  db: Sql,
  id: string,
  { cursor, limit }: PageRequest,
): Promise<Page<ChangedEvent>> {
  const { book } = await readJob(db, id);
  const last = readCursor(cursor, z.tuple([z.int32(), z.int()])) ?? [-1, 0];
  const rows = await builder(db)
    .selectFrom("replay_verdicts")
    .select(["lane as partition", "offset", "customer", "source", "type", "id", "event_time as time"])
    .select(sql<ChangedEvent["before"]>`json_build_object('status', was_status, 'reason', was_code)`.as("before"))
    .select(sql<ChangedEvent["after"]>`json_build_object('status', status, 'reason', code)`.as("after"))
    .where("book", "=", book)
    .where(sql<boolean>`(lane, "offset") > (${sql.join(last)})`)
    .orderBy("lane")
    .orderBy("offset")
    .limit(limit + 1)
    .execute();
  const events = rows.map((row) => ({ ...row, time: formatInstant(row.time) }));
  return pageOf(events, limit, ({ partition, offset }) => [partition, offset]);
}
