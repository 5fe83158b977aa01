import { Temporal } from "temporal-polyfill";
import { grouped, MeterlineError, SECOND_US } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import { historyIn, type RowKind } from "../history/index.js";
import type { Facilities } from "../needs.js";
import { readHalt } from "../recovery/index.js";
import type { ArchiveFile, ArchiveFiles } from "./archive-files.js";
import { dropMonths } from "./drop-months.js";
import { dueMonths } from "./due-months.js";
import { refuseWhileMigrating, removeFiles, Superseded } from "./manifest.js";
import { openArchive } from "./open-archive.js";
import { writeMonths } from "./write-months.js";

const CUSTOMERS_PER_BATCH = 2000;
/** A run that is alive begins a file more often. */
const ABANDONED_AFTER_US = 900 * SECOND_US;

export interface ArchiveRun {
  /** Customers' months that have left history. */
  months: number;
  /** Those that were in use, and wait for the next run. */
  skipped: number;
  files: number;
  /** That went into those files. */
  readonly rows: Record<RowKind, number>;
}

export interface ArchiveOptions {
  /** How long a month stays in history after it was thawed. */
  readonly thawedForUs: number;
  /** It ends where it finds another run at work. Otherwise it takes that one's months over. */
  readonly givesWay?: boolean;
  readonly signal?: AbortSignal;
}

/** A file that no run has finished. One from before a restore may be the only copy of usage that Kafka has lost. */
const UNNEEDED = `state = 'writing'
  or (state = 'leftover' and not exists (select from lane_gaps g where g.created_at >= archive_files.created_at))`;

/** Moves what is past the retention into the archive. It may be cut short at any point, and run beside another. */
export async function archiveHistory(
  runtime: Facilities,
  { thawedForUs, givesWay, signal }: ArchiveOptions,
): Promise<ArchiveRun> {
  const { db, clock, config, logger } = runtime;
  const retention = config.archive?.retention;
  if (retention === undefined)
    throw new MeterlineError("invalidConfig", "Nothing is archived: set METERLINE_RETENTION and METERLINE_ARCHIVE_URL");
  const { halt } = await readHalt(db);
  if (halt) throw new MeterlineError(halt.code, halt.message);
  await refuseWhileMigrating(db);
  const run: ArchiveRun = { months: 0, skipped: 0, files: 0, rows: { events: 0, facts: 0, replayed: 0 } };
  const mustEnd = async (): Promise<boolean> => Boolean(signal?.aborted || (givesWay && (await isAnyWriting(runtime))));
  if (await mustEnd()) return run;
  const archive = await openArchive(runtime);
  await requireSamePlace(runtime, archive);
  await removeFiles(runtime, archive, UNNEEDED);

  const nowUs = clock.nowUs();
  const bounds = { endedByUs: Math.max(before(nowUs, retention), 0), thawedByUs: nowUs - thawedForUs };
  for (let after: string | undefined = ""; after !== undefined; ) {
    const accounts = builder(db).selectFrom("accounts").select("customer").where("customer", ">", after);
    const page: { customer: string }[] = await accounts.orderBy("customer").limit(CUSTOMERS_PER_BATCH).execute();
    const customers = page.map(({ customer }) => customer);
    after = customers[CUSTOMERS_PER_BATCH - 1];
    for (const due of grouped(await dueMonths(db, { customers, ...bounds }), ({ monthUs }) => monthUs).values()) {
      if (await mustEnd()) return run;
      try {
        const { claims, files } = await writeMonths(runtime, archive, due);
        run.files += files.length;
        for (const { kind, rows } of files) run.rows[kind] += rows;
        await dropMonths(runtime, claims);
        run.months += due.length;
      } catch (error) {
        if (!(error instanceof Superseded)) throw error;
        run.skipped += due.length;
      }
    }
  }
  if (run.months > 0) await historyIn(db).rows.reclaim();
  if (run.months + run.skipped > 0) logger.info(run, "History has been archived");
  return run;
}

/** A folder that is not mounted, or a mistyped URL, takes files as well as the archive does. It lacks the last one. */
async function requireSamePlace({ db }: Facilities, archive: ArchiveFiles): Promise<void> {
  const [last] = await db.query<ArchiveFile>(
    "select name, kind, rows from archive_files where state = 'kept' order by created_at desc, name limit 1",
  );
  if (last) await archive.fetch(last);
}

/** Runs that took each other's months over every hour would never finish a batch that takes longer. */
async function isAnyWriting({ db, clock }: Facilities): Promise<boolean> {
  const writing = builder(db).selectFrom("archive_files").select("name").where("state", "=", "writing");
  const recent = writing.where("created_at", ">", instant(clock.nowUs() - ABANDONED_AFTER_US));
  return (await recent.limit(1).executeTakeFirst()) !== undefined;
}

function before(nowUs: number, duration: string): number {
  const now = Temporal.Instant.fromEpochMilliseconds(Math.floor(nowUs / 1000)).toZonedDateTimeISO("UTC");
  return now.subtract(Temporal.Duration.from(duration)).epochMilliseconds * 1000;
}
