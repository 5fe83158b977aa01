import { compareText, formatInstant, invariant, MeterlineError } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { Archived, historyIn, lacksRows } from "../history/index.js";
import type { Needs } from "../needs.js";
import { asErased } from "./erase-from-archive.js";
import { CLAIM, type Claim, filesOf, type Month, onMonths, Superseded, step } from "./manifest.js";
import { openArchive } from "./open-archive.js";

const MONTHS_PER_THAW = 2000;
/** A run beside a thaw takes up each calendar month in turn, and the thaw begins again every time. */
const MAX_ATTEMPTS = 50;

export type Thawer = Needs<"clock" | "config" | "db" | "environment" | "logger">;

/**
 * Runs `work` again after each thaw that it asks for, so it must be safe to repeat. Call it outside any transaction.
 * It refuses to bring back more than `maxRows` in all.
 */
export async function thawing<Result>(
  runtime: Thawer,
  work: () => Promise<Result>,
  maxRows = Infinity,
): Promise<Result> {
  for (let rows = 0; ; ) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Archived)) throw error;
      if (maxRows < Infinity) rows += await countRows(runtime.db, error.months);
      if (rows > maxRows) {
        const remedy = `Ask for less, or run "meterline history thaw" for the customers and the time first`;
        throw new MeterlineError("archived", `This needs more than ${maxRows} rows of the archive. ${remedy}`);
      }
      await thaw(runtime, error.months);
    }
  }
}

async function countRows(sql: Sql, months: readonly Month[]): Promise<number> {
  const count = (own: string): string =>
    `select coalesce(sum(rows), 0)::bigint as rows from archive_parts m where ${own}`;
  return (await onMonths<{ rows: number }>(sql, months, count))[0]?.rows ?? 0;
}

/** Puts these months' rows back into history, and returns their number. The files stay. */
export async function thaw(runtime: Thawer, months: readonly Month[]): Promise<number> {
  // In the order in which they share files.
  const rest = months.toSorted((a, b) => a.monthUs - b.monthUs || compareText(a.customer, b.customer));
  let rows = 0;
  while (rest.length > 0) rows += await thawSome(runtime, rest.splice(0, MONTHS_PER_THAW));
  return rows;
}

async function thawSome(runtime: Thawer, months: readonly Month[], attempt = 1): Promise<number> {
  const { db, clock } = runtime;
  const archive = await openArchive(runtime);
  // Two thaws of one month share its generation, so neither interrupts the other.
  const claims = await step(db, [], (tx) =>
    onMonths<Claim>(
      tx,
      months,
      (own) => `update archived_months m set state = 'thawing', thawed_at = $3,
          generation = case when state = 'thawing' then generation else nextval('archive_generations') end
        where ${own} and state <> 'live' returning ${CLAIM}`,
      formatInstant(clock.nowUs()),
    ),
  );
  if (claims.length === 0) return 0;
  try {
    let count = 0;
    for (const file of await filesOf(db, claims)) {
      let found = 0;
      for await (const rows of archive.read(file, new Set(file.customers))) {
        await step(db, claims, async (tx) => historyIn(tx).rows.put(file.kind, await asErased(tx, file.kind, rows)));
        found += rows.length;
      }
      invariant(found === file.held, `the archive's file ${file.name} has the rows that were written to it`);
      count += found;
    }
    await step(db, claims, (tx) =>
      onMonths(tx, claims, (own) => `update archived_months m set state = 'live' where ${own}`),
    );
    return count;
  } catch (error) {
    if (!(error instanceof Superseded)) throw error;
    if (attempt < MAX_ATTEMPTS) return thawSome(runtime, months, attempt + 1);
    throw new MeterlineError("unavailable", "The months keep changing while they are thawed. Try again.");
  }
}

/** Thaws the periods that have corrections on an open invoice, ahead of the drafts and the close that read them. */
export async function thawCorrected(runtime: Thawer): Promise<void> {
  const months = await runtime.db.query<Month>(
    `select distinct m.customer, month as "monthUs" from periods carrier
     join periods p on p.book = 0 and p.billed_in = carrier.id
     join archived_months m on m.customer = p.customer and ${lacksRows("p.start_at", "p.end_at")}
     where carrier.book = 0 and carrier.closed_at is null`,
  );
  await thaw(runtime, months);
}
