import { Temporal } from "temporal-polyfill";
import { grouped, MeterlineError } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import { historyIn, type RowKind } from "../history/index.js";
import type { Facilities } from "../needs.js";
import { readHalt } from "../recovery/index.js";
import { dropMonths } from "./drop-months.js";
import { dueMonths } from "./due-months.js";
import { refuseWhileMigrating, removeFiles, Superseded } from "./manifest.js";
import { openArchive } from "./open-archive.js";
import { writeMonths } from "./write-months.js";

const CUSTOMERS_PER_BATCH = 2000;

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
  readonly signal?: AbortSignal;
}

/** A file that no run has finished. One from before a restore may be the only copy of usage that Kafka has lost. */
const UNNEEDED = `state = 'writing'
  or (state = 'leftover' and not exists (select from lane_gaps g where g.created_at >= archive_files.created_at))`;

/** Moves what is past the retention into the archive. It may be cut short at any point, and run beside another. */
export async function archiveHistory(
  runtime: Facilities,
  { thawedForUs, signal }: ArchiveOptions,
): Promise<ArchiveRun> {
  const { db, clock, config, logger } = runtime;
  const retention = config.archive?.retention;
  if (retention === undefined)
    throw new MeterlineError("invalidConfig", "Nothing is archived: set METERLINE_RETENTION and METERLINE_ARCHIVE_URL");
  const { halt } = await readHalt(db);
  if (halt) throw new MeterlineError(halt.code, halt.message);
  await refuseWhileMigrating(db);
  const archive = await openArchive(runtime);
  await removeFiles(runtime, archive, UNNEEDED);

  const nowUs = clock.nowUs();
  const bounds = { endedByUs: Math.max(before(nowUs, retention), 0), thawedByUs: nowUs - thawedForUs };
  const run: ArchiveRun = { months: 0, skipped: 0, files: 0, rows: { events: 0, facts: 0, replayed: 0 } };
  for (let after: string | undefined = ""; after !== undefined; ) {
    const accounts = builder(db).selectFrom("accounts").select("customer").where("customer", ">", after);
    const page: { customer: string }[] = await accounts.orderBy("customer").limit(CUSTOMERS_PER_BATCH).execute();
    const customers = page.map(({ customer }) => customer);
    after = customers[CUSTOMERS_PER_BATCH - 1];
    for (const due of grouped(await dueMonths(db, { customers, ...bounds }), ({ monthUs }) => monthUs).values()) {
      if (signal?.aborted) return run;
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

function before(nowUs: number, duration: string): number {
  const now = Temporal.Instant.fromEpochMilliseconds(Math.floor(nowUs / 1000)).toZonedDateTimeISO("UTC");
  return now.subtract(Temporal.Duration.from(duration)).epochMilliseconds * 1000;
}
