import { sql } from "kysely";
import { eventSpanOf } from "../../domain/accounts/index.js";
import {
  type Budget,
  type BudgetCount,
  BudgetSet,
  BudgetUsage,
  countsMoney,
  recount,
} from "../../domain/budgets/index.js";
import { type Books, phasesOver } from "../../domain/enforcement/index.js";
import { DAY_US, HOUR_US } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { thawing } from "../archive/index.js";
import { historyIn, type LaneOffsets, readProgress } from "../history/index.js";
import type { Needs } from "../needs.js";
import { addCounts, readCounts } from "./budget-rows.js";
import { lockCustomer } from "./leases.js";
import { readBooks } from "./policies.js";

type Facilities = Needs<"catalogs" | "clock" | "config" | "db" | "environment" | "logger">;

/** How long ago a budget's present window can have begun. That of a cycle is the period's. */
const LOOK_BACK_US = { minute: 60_000_000, hour: HOUR_US, day: DAY_US + 2 * HOUR_US, cycle: 0 } as const;
const SINK_WAIT = { tries: 1200, pauseMs: 50 } as const;

/** A budget's stored events are counted when it is new or restored, and again after a replay has voided or repriced some. */
const IS_STALE = sql<boolean>`budgets.counted is distinct from (
  select budgets.counter || ' ' || revision from accounts a where a.customer = budgets.customer)`;

/** What the counts were when the rater had come this far. */
interface Start {
  readonly nowUs: number;
  readonly books: Books;
  readonly budgets: readonly Budget[];
  readonly counts: readonly BudgetCount[];
  readonly horizon: LaneOffsets;
}

export async function listUncounted(db: Sql): Promise<string[]> {
  const rows = await builder(db)
    .selectFrom("budgets")
    .innerJoin("accounts", "accounts.customer", "budgets.customer")
    .select("budgets.customer")
    .distinct()
    .where(sql<boolean>`set_aside is null and counted is distinct from counter || ' ' || revision`)
    .execute();
  return rows.map(({ customer }) => customer);
}

/**
 * The rater goes on counting meanwhile, so this adds the difference between what the events up to one moment come to
 * and what the counts were then. Of two processes that do so at once, the first counts.
 */
export async function recountBudgets(runtime: Facilities, customer: string, signal: AbortSignal): Promise<void> {
  const start = await runtime.db.transaction((tx) => readStart(runtime, tx, customer));
  if (start === undefined || !(await untilStored(runtime, start.horizon, signal))) return;
  const { nowUs, books, budgets } = start;
  const { fromUs, counted } = await thawing(runtime, () => countEvents(runtime, start));
  await runtime.db.transaction(async (tx) => {
    await lockCustomer(runtime, tx, customer);
    const { revision } = books.account;
    const rows = await builder(tx)
      .updateTable("budgets")
      .set({ counted: sql`counter || ${` ${revision}`}` })
      .where("customer", "=", customer)
      .where("counter", "=", anyOf(budgets.map(({ counter }) => counter)))
      .where(IS_STALE)
      .where(sql<boolean>`${revision} = (select revision from accounts where customer = ${customer})`)
      .returning("counter")
      .execute();
    const won = new Set(rows.map(({ counter }) => counter));
    for (const counts of [counted, start.counts.map((count) => ({ ...count, used: -count.used }))]) {
      const whole = counts.filter((count) => won.has(count.counter) && count.fromUs >= fromUs);
      await addCounts(tx, whole, nowUs);
    }
  });
}

async function readStart(runtime: Facilities, tx: Sql, customer: string): Promise<Start | undefined> {
  await lockCustomer(runtime, tx, customer);
  const own = builder(tx).selectFrom("budgets").select("name").where("customer", "=", customer);
  const stale = new Set((await own.where(IS_STALE).execute()).map(({ name }) => name));
  if (stale.size === 0) return undefined;
  const nowUs = runtime.clock.nowUs();
  const books = await readBooks(runtime, tx, customer, nowUs - LOOK_BACK_US.day, []);
  const budgets = books.account.budgets?.all.filter(({ name }) => stale.has(name)) ?? [];
  const lanes = await readProgress(tx);
  return { nowUs, books, budgets, counts: await readCounts(tx, budgets), horizon: lanes.map(({ rated }) => rated) };
}

async function untilStored({ db, clock }: Facilities, horizon: LaneOffsets, signal: AbortSignal): Promise<boolean> {
  for (let tries = 0; tries < SINK_WAIT.tries && !signal.aborted; tries++) {
    const sinks = await readProgress(db);
    if (sinks.every(({ lane, stored }) => stored >= (horizon[lane] ?? 0))) return true;
    await clock.sleep(SINK_WAIT.pauseMs, signal);
  }
  return false;
}

/** The windows that begin at `fromUs` or later are counted whole. An event may be dated a day ahead. */
async function countEvents(
  { db }: Facilities,
  { nowUs, books, budgets, horizon }: Start,
): Promise<{ fromUs: number; counted: BudgetCount[] }> {
  const [set, usage, { customer }] = [new BudgetSet(budgets), new BudgetUsage(), books.account];
  const earliestUs = nowUs - Math.max(...budgets.map(({ period }) => LOOK_BACK_US[period]));
  const phases = phasesOver(books.journal, books.account, { fromUs: earliestUs, toUs: nowUs + DAY_US });
  const needsWhole = countsMoney(set) || budgets.some(({ period }) => period === "cycle");
  const fromUs = needsWhole ? Math.min(earliestUs, phases[0]?.period.startUs ?? earliestUs) : earliestUs;
  for (const [period, terms] of new Map(phases.map(({ period, terms }) => [period, terms]))) {
    const span = { customer, fromUs: Math.max(eventSpanOf(period).fromUs, fromUs), toUs: period.endUs };
    await recount(usage, set, terms, (visit, inOrder) =>
      db.transaction((tx) => historyIn(tx).events.eachBillable(span, horizon, inOrder, visit), { snapshot: true }),
    );
  }
  return { fromUs, counted: usage.list() };
}
