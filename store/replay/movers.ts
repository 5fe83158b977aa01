import { sql } from "kysely";
import { z } from "zod";
import { nameSchema } from "../../domain/documents/index.js";
import { decimal, formatMoney } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { amountCursor, type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { readJob } from "./jobs.js";

/** What a replay does to one customer's bills, over the periods that it changes. */
export interface Mover {
  readonly customer: string;
  readonly before: string;
  readonly after: string;
  readonly difference: string;
}

export interface Movers extends Page<Mover> {
  /** How many customers' bills change by each share. Null is no bound. */
  readonly spread: readonly { fromPercent: number | null; toPercent: number | null; customers: number }[];
}

const BOUNDS_PERCENT = [-50, -20, -10, -5, 0, 5, 10, 20, 50];

/** In one currency, the largest change first. A customer whose sum stays the same is left out. */
export async function reportMovers(db: Sql, id: string, query: PageRequest & { currency: string }): Promise<Movers> {
  const { currency, cursor, limit } = query;
  const { book } = await readJob(db, id);
  const sums = builder(db)
    .selectFrom("replay_diffs")
    .select(["customer", sql<string>`sum(before)`.as("before"), sql<string>`sum(after)`.as("after")])
    .where("book", "=", book)
    .where("currency", "=", currency)
    .groupBy("customer")
    .having(sql<boolean>`sum(after) <> sum(before)`);
  const movers = builder(db).selectFrom(sums.as("sums"));
  const size = sql<string>`-abs(after - before)`;
  const last = readCursor(cursor, z.tuple([amountCursor, nameSchema]));
  const rows = await (last ? movers.where(sql<boolean>`(${size}, customer) > (${sql.join(last)})`) : movers)
    .select(["customer", "before", "after", size.as("rank")])
    .orderBy(size)
    .orderBy("customer")
    .limit(limit + 1)
    .execute();
  // From nothing, any change is beyond every bound.
  const percent = sql`case when before = 0 then sign(after) * 100 else (after - before) * 100 / abs(before) end`;
  const counts = await movers
    .select([sql<number>`width_bucket(${percent}, ${BOUNDS_PERCENT}::numeric[])`.as("bucket")])
    .select(sql<number>`count(*)`.as("customers"))
    .groupBy("bucket")
    .execute();
  const { data, next } = pageOf(rows, limit, ({ rank, customer }) => [rank, customer]);
  return {
    data: data.map(({ customer, ...row }) => {
      const [before, after] = [decimal(row.before), decimal(row.after)];
      const money = (amount: bigint): string => formatMoney(amount, currency);
      return { customer, before: money(before), after: money(after), difference: money(after - before) };
    }),
    next,
    spread: [null, ...BOUNDS_PERCENT].map((fromPercent, index) => ({
      fromPercent,
      toPercent: BOUNDS_PERCENT[index] ?? null,
      customers: counts.find(({ bucket }) => bucket === index)?.customers ?? 0,
    })),
  };
}
