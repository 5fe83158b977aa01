import { type Expression, type SelectQueryBuilder, sql } from "kysely";
import type { Account } from "../../domain/accounts/index.js";
import type { Basis, Positions, Shadow, Span } from "../../domain/replay/index.js";
import { formatInstant } from "../../domain/values/index.js";
import { anyOf, builder, type Tables } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows, selectRows } from "../../infra/db/rows.js";
import { loadPeriods } from "../accounts/index.js";
import { historyIn } from "../history/index.js";

/**
 * Where an account is in a job. `rewinding` follows the job's consumer, and `building` its own positions. A `stale`
 * account has changed under the job, and is begun again.
 */
export type Stage = "rewinding" | "building" | "compared" | "promoted" | "stale" | "failed";

export interface NewShadow {
  readonly customer: string;
  readonly homeLane: number;
  readonly baseRevision: number;
  readonly basis: Basis;
}

export async function addShadows(
  tx: Sql,
  book: number,
  revision: number,
  stage: Stage,
  shadows: readonly NewShadow[],
): Promise<void> {
  await insertRows(tx, "replay_accounts", shadows, {
    book: ["int", () => book],
    customer: ["text", ({ customer }) => customer],
    home_lane: ["int", ({ homeLane }) => homeLane],
    stage: ["text", () => stage],
    revision: ["int", () => revision],
    base_revision: ["int", ({ baseRevision }) => baseRevision],
    from_at: ["timestamptz", ({ basis }) => formatInstant((basis.spans[0] as Span)[0])],
    to_at: ["timestamptz", ({ basis }) => formatInstant((basis.spans.at(-1) as Span)[1])],
    basis: ["json", ({ basis }) => JSON.stringify(basis)],
  });
}

type ShadowRow = Pick<Account, "id" | "customer" | "createdUs"> &
  Pick<Shadow, "revision" | "baseRevision" | "positions"> & { readonly basis: Basis };

/** Those of these customers that the job has at this stage. */
export async function loadShadows(
  db: Sql,
  book: number,
  stage: Stage,
  customers: readonly string[],
): Promise<Map<string, Shadow>> {
  const rows = await db.query<ShadowRow>(
    `select a.id, a.customer, a.created_at as "createdUs", r.revision, base_revision as "baseRevision", basis, positions
     from replay_accounts r join accounts a using (customer)
     where r.book = $1 and r.customer = any($3::text[]) and r.stage || '' = $2 order by a.customer`,
    [book, stage, customers],
  );
  const shadows = new Map<string, Shadow>();
  for (const { id, customer, createdUs, revision, baseRevision, basis, positions } of rows) {
    const subscriptions = [...basis.subscriptions];
    const account = {
      id,
      customer,
      createdUs,
      revision,
      setAside: null,
      erasedBeforeUs: basis.erasedBeforeUs ?? 0,
      settles: false,
      subscriptions,
      grants: [],
      periods: [],
      loadedFromUs: 0,
    };
    shadows.set(customer, { ...basis, account, revision, baseRevision, positions });
  }
  if (rows.length > 0) await loadPeriods(db, book, new Map([...shadows].map(([name, { account }]) => [name, account])));
  return shadows;
}

export async function savePositions(tx: Sql, book: number, positions: ReadonlyMap<string, Positions>): Promise<void> {
  const given = selectRows([...positions], {
    customer: ["text", ([customer]) => customer],
    positions: ["json", ([, own]) => JSON.stringify(own)],
  });
  await tx.query(
    `update replay_accounts r set positions = p.positions from (${given.sql}) p
     where r.book = $3 and r.customer = p.customer and r.customer = any($1::text[])`,
    [...given.params, book],
  );
}

export interface StagedAccount {
  readonly customer: string;
  readonly homeLane: number;
  readonly fromUs: number;
}

/** Those that share a home lane come together. */
export function accountsAt(db: Sql, book: number, stage: Stage, limit: number): Promise<StagedAccount[]> {
  return selectStaged(db, book, stage).orderBy("home_lane").orderBy("customer").limit(limit).execute();
}

export function stagedAmong(
  db: Sql,
  book: number,
  customers: readonly string[],
  stage: Stage,
): Promise<StagedAccount[]> {
  return selectStaged(db, book, stage).where("customer", "=", anyOf(customers)).orderBy("customer").execute();
}

function selectStaged(
  db: Sql,
  book: number,
  stage: Stage,
): SelectQueryBuilder<Tables, "replay_accounts", StagedAccount> {
  const staged = builder(db).selectFrom("replay_accounts").where("book", "=", book).where("stage", "=", stage);
  return staged.select(["customer", "home_lane as homeLane", "from_at as fromUs"]);
}

/** Null where no account has failed. */
export async function failureOf(db: Sql, book: number): Promise<string | null> {
  const first = await builder(db)
    .selectFrom("replay_accounts")
    .select(({ fn }) => ["customer", "error", fn.countAll<number>().over().as("count")])
    .where("book", "=", book)
    .where("stage", "=", "failed")
    .orderBy("customer")
    .limit(1)
    .executeTakeFirst();
  if (first === undefined) return null;
  const others = first.count > 1 ? ` and ${first.count - 1} more` : "";
  return `The account of ${first.customer}${others} cannot be replayed: ${first.error}`;
}

export async function setStage(
  tx: Sql,
  book: number,
  customers: readonly string[],
  stage: Stage,
  error: string | null = null,
): Promise<void> {
  if (customers.length === 0) return;
  const accounts = builder(tx).updateTable("replay_accounts").where(rowsOf(book, customers));
  await accounts.set({ stage, error }).where("stage", "<>", "promoted").execute();
}

/** A condition on any table that has a job's rows by customer. */
function rowsOf(book: number, customers: readonly string[]): Expression<boolean> {
  return sql`book = ${book} and customer = ${anyOf(customers)}`;
}

export async function removeShadows(tx: Sql, book: number, customers: readonly string[]): Promise<void> {
  await builder(tx).deleteFrom("replay_accounts").where(rowsOf(book, customers)).execute();
}

/** Deletes what served only to build these accounts. */
export async function dropBuildingState(tx: Sql, book: number, customers: readonly string[]): Promise<void> {
  await builder(tx)
    .with("gone", (db) => db.deleteFrom("periods").where(rowsOf(book, customers)).returning("id"))
    .with("claims", (db) => db.deleteFrom("replay_claims").where(rowsOf(book, customers)))
    .with("levels", (db) => db.deleteFrom("gauge_levels").where(rowsOf(book, customers)))
    .deleteFrom("lines")
    .where("book", "=", book)
    .where("period_id", "=", sql<string>`any(array(select id from gone))`)
    .execute();
}

/** Deletes what the job has rebuilt of these accounts, none of which is promoted. Their diff stays. */
export async function dropRebuiltState(tx: Sql, book: number, customers: readonly string[]): Promise<void> {
  for (const table of ["unique_values", "line_windows"]) {
    await tx.query(
      `delete from ${table} t using periods p join lines l on l.book = p.book and l.period_id = p.id
       where p.book = $1 and p.customer = any($2::text[]) and t.line_id = l.id and t.revision = p.revision`,
      [book, customers],
    );
  }
  await historyIn(tx).facts.dropReplayed(book, customers);
  await dropBuildingState(tx, book, customers);
}

/** Deletes their diff too. */
export async function discardShadows(tx: Sql, book: number, customers: readonly string[]): Promise<void> {
  await dropRebuiltState(tx, book, customers);
  for (const table of ["replay_verdicts", "replay_diffs"] as const) {
    await builder(tx).deleteFrom(table).where(rowsOf(book, customers)).execute();
  }
}

/** Deletes the unique values and windows of earlier revisions of the periods that the job has promoted. */
export async function dropSupersededState(tx: Sql, book: number): Promise<void> {
  for (const table of ["unique_values", "line_windows"]) {
    await tx.query(
      `delete from ${table} t using replay_accounts r
       join periods p on p.book = 0 and p.customer = r.customer and p.revision = r.revision
       join lines l on l.book = 0 and l.period_id = p.id
       where r.book = $1 and r.stage = 'promoted' and t.line_id = l.id and t.revision < r.revision`,
      [book],
    );
  }
}
