import { formatInstant, MeterlineError } from "../../domain/values/index.js";
import type { Database, Sql } from "../../infra/db/database.js";
import { selectRows } from "../../infra/db/rows.js";
import { awaitsMigration, lockArchive } from "../history/index.js";
import type { Needs } from "../needs.js";
import type { ArchiveFile, ArchiveFiles } from "./archive-files.js";

/** A customer's UTC month. */
export interface Month {
  readonly customer: string;
  readonly monthUs: number;
}

/**
 * A month as some work found it. Whatever else takes the month up gives it a new generation, and each step of the
 * work checks under the lock that it has none.
 */
export interface Claim extends Month {
  readonly generation: number;
}

/** Other work has taken up a month. This work has left nothing that is not mended by the next. */
export class Superseded extends Error {}

export const NEXT_GENERATION = "generation = nextval('archive_generations')";
export const CLAIM = `m.customer, m.month as "monthUs", m.generation`;

/** A step may wait for S3 or ClickHouse. */
const STEP_TIMEOUT = "10min";

/** Rows that left Postgres after they were copied would stay in ClickHouse, and fail the migration's check. */
export async function refuseWhileMigrating(sql: Sql): Promise<void> {
  if (await awaitsMigration(sql))
    throw new MeterlineError(
      "conflict",
      'Nothing is archived until "meterline history migrate" has moved the history to ClickHouse',
    );
}

/** One step of work on these months. */
export function step<Result>(
  db: Database,
  claims: readonly Claim[],
  work: (tx: Sql) => Promise<Result>,
): Promise<Result> {
  return db.transaction(async (tx) => {
    await tx.query(`set local idle_in_transaction_session_timeout = '${STEP_TIMEOUT}'`);
    await lockArchive(tx);
    if (claims.length > 0) {
      const rows = await onMonths<Claim>(tx, claims, (own) => `select ${CLAIM} from archived_months m where ${own}`);
      const generations = new Set(rows.map(({ generation }) => generation));
      if (!claims.every(({ generation }) => generations.has(generation))) throw new Superseded();
    }
    return work(tx);
  });
}

/** Runs a statement, which is given the condition that its row `m` is of one of the months. `$3` is the first of `more`. */
export function onMonths<Row = never>(
  sql: Sql,
  months: readonly Month[],
  statement: (own: string) => string,
  ...more: unknown[]
): Promise<Row[]> {
  const given = selectRows(months, {
    customer: ["text", ({ customer }) => customer],
    month: ["timestamptz", ({ monthUs }) => formatInstant(monthUs)],
  });
  const own = `m.customer = any($1::text::text[]) and (m.customer, m.month) in (${given.sql})`;
  return sql.query<Row>(statement(own), [...given.params, ...more]);
}

/** A file, with those of some months' customers that it has rows of. */
export interface HoldingFile extends ArchiveFile {
  readonly customers: string[];
  /** The number of their rows. */
  readonly held: number;
}

export function filesOf(sql: Sql, months: readonly Month[]): Promise<HoldingFile[]> {
  return onMonths<HoldingFile>(
    sql,
    months,
    (own) => `select f.name, f.kind, f.rows, json_agg(customer) as customers, sum(m.rows)::bigint as held
      from archive_parts m join archive_files f on f.name = m.file where ${own} group by f.name order by f.name`,
  );
}

/** Deletes the files that a condition on `archive_files` selects. Each is forgotten only once it is gone. */
export async function removeFiles(
  { db }: Needs<"db">,
  files: ArchiveFiles,
  condition: string,
  params: readonly unknown[] = [],
): Promise<void> {
  const next = `delete from archive_files where name = (select min(name) from archive_files where ${condition}) returning name`;
  for (let found = true; found; ) {
    found = await step(db, [], async (tx) => {
      const [file] = await tx.query<{ name: string }>(next, params);
      if (file) await files.remove(file.name);
      return file !== undefined;
    });
  }
}
