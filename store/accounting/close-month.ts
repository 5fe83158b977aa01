import { formatMonth } from "../../domain/accounting/index.js";
import { formatInstant, type Interval, MeterlineError } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { customerBatches } from "../invoicing/index.js";
import type { Needs } from "../needs.js";
import { closedUntil, savePages } from "./journal-pages.js";
import { openEntries } from "./read-journal.js";

export interface ClosedMonth {
  readonly month: string;
  readonly closedAt: string;
}

/**
 * Closes the month and every open one before it. It is safe to repeat, to interrupt and to run twice at once: what any
 * close stored of a customer balances, and the first open month corrects it against the books as they are then.
 */
export async function closeMonth(runtime: Needs<"catalogs" | "clock" | "db">, month: Interval): Promise<ClosedMonth> {
  const { db, clock } = runtime;
  if (clock.nowUs() < month.toUs) {
    throw new MeterlineError("periodNotEnded", `The month ${formatMonth(month)} has not ended in UTC`);
  }
  for await (const customers of customerBatches(db)) if (!(await storeBatch(runtime, customers, month))) break;
  await db.transaction(async (tx) => {
    if ((await lockCloses(tx)) >= month.toUs) return;
    const row = { month: instant(month.fromUs), closed_at: instant(clock.nowUs()) };
    await builder(tx).insertInto("journal_closes").values(row).execute();
  });
  const { closed_at } = await builder(db)
    .selectFrom("journal_closes")
    .select("closed_at")
    .where("month", ">=", instant(month.fromUs))
    .orderBy("month")
    .limit(1)
    .executeTakeFirstOrThrow();
  return { month: formatMonth(month), closedAt: formatInstant(closed_at) };
}

/** False once the month is closed. */
async function storeBatch(
  runtime: Needs<"catalogs" | "clock" | "db">,
  customers: readonly string[],
  { toUs }: Interval,
): Promise<boolean> {
  const { db } = runtime;
  for (let isStored = false; !isStored; ) {
    const months = { fromUs: await closedUntil(db), toUs };
    if (months.fromUs >= toUs) return false;
    const entries = await db.transaction((tx) => openEntries(runtime, tx, customers, months, months.fromUs), {
      snapshot: true,
    });
    isStored = await db.transaction(async (tx) => {
      // Another close may have ended meanwhile, and its months never change.
      if ((await lockCloses(tx)) !== months.fromUs) return false;
      await savePages(tx, entries, months);
      return true;
    });
  }
  return true;
}

/** Readers do not wait for it. */
async function lockCloses(tx: Sql): Promise<number> {
  await tx.query("lock table journal_closes in exclusive mode");
  return closedUntil(tx);
}
