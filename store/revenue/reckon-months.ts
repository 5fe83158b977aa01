import { type RawBuilder, sql } from "kysely";
import { monthAt } from "../../domain/accounting/index.js";
import { formatInstant, type Interval } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import { closedUntil, readFigures } from "../accounting/index.js";
import { customerBatches } from "../invoicing/index.js";
import type { Needs } from "../needs.js";
import { saveFigures } from "./save-figures.js";

export interface MonthState {
  readonly monthUs: number;
  /** It was closed when its figures were read, so they are final. */
  readonly closed: boolean;
  /** All its figures are of this time or later. Null until it has been worked out once. */
  readonly reckonedUs: number | null;
  /** Null unless it is being worked out. */
  readonly after: string | null;
  readonly customers: number;
  readonly workMs: number;
}

const WORK_PER_REQUEST_US = 1_000_000;
/** Figures stand for this many times as long as they took, so that readers take a bounded share of the database. */
const REST_PER_WORK = 10;

/**
 * Brings the months up to date for about a second, and leaves the rest to later calls, from any process. With `refresh`,
 * open months are worked out again however recent they are.
 */
export async function reckonMonths(
  runtime: Needs<"catalogs" | "clock" | "db">,
  months: readonly Interval[],
  refresh: boolean,
): Promise<void> {
  const { db, clock } = runtime;
  const beganUs = clock.nowUs();
  await beginDue(db, months, beganUs, refresh);
  do {
    const due = (await monthStates(db, months)).filter(({ after }) => after !== null);
    if (due.length === 0) return;
    // Those that are behind catch up first. Months that stand at one customer share one reading of the books.
    const { after } = due.reduce((a, b) => (a.customers <= b.customers ? a : b));
    const alike = due.filter((state) => state.after === after).map(({ monthUs }) => monthAt(monthUs));
    await reckonBatch(runtime, alike, after as string);
  } while (clock.nowUs() - beganUs < WORK_PER_REQUEST_US);
}

/** In order. A month that nobody has asked for has none. */
export function monthStates(db: Sql, months: readonly Interval[], lock = false): Promise<MonthState[]> {
  const query = builder(db)
    .selectFrom("revenue_months")
    .select(["month as monthUs", "closed", "reckoned_at as reckonedUs", "after_customer as after", "customers"])
    .select("work_ms as workMs")
    .where(isAmong(months))
    .orderBy("month");
  return (lock ? query.forUpdate() : query).execute();
}

function isAmong(months: readonly Interval[]): RawBuilder<boolean> {
  return sql<boolean>`month = any(${months.map(({ fromUs }) => formatInstant(fromUs))}::timestamptz[])`;
}

async function beginDue(db: Sql, months: readonly Interval[], nowUs: number, refresh: boolean): Promise<void> {
  const states = new Map((await monthStates(db, months)).map((state) => [state.monthUs, state]));
  const open = [...states.values()].filter(({ closed }) => !closed);
  const restUs = open.reduce((ms, { workMs }) => ms + workMs, 0) * 1000 * REST_PER_WORK;
  // Nothing begins again while others are under way, or a reader might never see the end.
  const isResting = open.every(({ after }) => after === null);
  const due = months.filter(({ fromUs }) => {
    const state = states.get(fromUs);
    return !state || (isResting && !state.closed && (refresh || Math.abs(nowUs - (state.reckonedUs ?? 0)) > restUs));
  });
  if (due.length === 0) return;
  const untilUs = await closedUntil(db);
  await insertRows(
    db,
    "revenue_months",
    due,
    {
      month: ["timestamptz", ({ fromUs }) => formatInstant(fromUs)],
      closed: ["boolean", ({ toUs }) => toUs <= untilUs],
      began_at: ["timestamptz", () => formatInstant(nowUs)],
      after_customer: ["text", () => ""],
    },
    `on conflict (month) do update
     set closed = excluded.closed, began_at = excluded.began_at, after_customer = '', customers = 0, work_ms = 0
     where revenue_months.after_customer is null`,
  );
}

async function reckonBatch(
  runtime: Needs<"catalogs" | "clock" | "db">,
  months: readonly Interval[],
  after: string,
): Promise<void> {
  const { db, clock } = runtime;
  const beganUs = clock.nowUs();
  const customers: string[] = (await customerBatches(db, after).next()).value ?? [];
  const figures =
    customers.length === 0
      ? []
      : await db.transaction((tx) => readFigures(runtime, tx, customers, months), { snapshot: true });
  await db.transaction(async (tx) => {
    // Another request may have done this batch meanwhile.
    if ((await monthStates(tx, months, true)).some((state) => state.after !== after)) return;
    const last = customers.at(-1) ?? null;
    for (const { fromUs } of months) {
      const own = figures.filter(({ monthUs }) => monthUs === fromUs);
      await saveFigures(tx, { month: formatInstant(fromUs), after, last }, own);
    }
    const workMs = Math.ceil(Math.max(clock.nowUs() - beganUs, 0) / 1000 / months.length);
    await builder(tx)
      .updateTable("revenue_months")
      .set({
        after_customer: last,
        customers: sql`customers + ${customers.length}`,
        work_ms: sql`work_ms + ${workMs}`,
        ...(last === null && { reckoned_at: sql`began_at` }),
      })
      .where(isAmong(months))
      .execute();
  });
}
