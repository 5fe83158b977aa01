import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { z } from "zod";
import { type ComparedPeriod, type Comparison, comparisonSchema } from "../../domain/comparison/index.js";
import { decimal, formatInstant, isUuid, MeterlineError, SECOND_US } from "../../domain/values/index.js";
import { builder, instant, json } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { insertRows } from "../../infra/db/rows.js";
import type { Needs } from "../needs.js";
import { type ComparisonRequest, compareInvoices } from "./compare-invoices.js";

export const KEPT_SHADOW_BILLS = 20;
const SILENT_FOR_US = 300 * SECOND_US;
const ROWS_PER_WRITE = 2000;
const STOPPED = "The server stopped before the comparison ended. Send the file again";

export const shadowBillSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    createdAt: z.string().meta({ format: "date-time" }),
    status: z.enum(["running", "done", "failed"]),
    progress: z.object({ done: z.int(), customers: z.int() }),
    error: z.string().nullable(),
    summary: comparisonSchema.omit({ periods: true }).nullable().describe("Null until it is done"),
  })
  .meta({ id: "ShadowBill" });

export type ShadowBill = z.output<typeof shadowBillSchema>;

/** Returns its id. The oldest make room for it. */
export async function addShadowBill(tx: Sql, name: string, nowUs: number): Promise<string> {
  const [id, db, now] = [randomUUID(), builder(tx), instant(nowUs)];
  const kept = db
    .selectFrom("shadow_bills")
    .select("id")
    .orderBy("created_at", "desc")
    .limit(KEPT_SHADOW_BILLS - 1);
  await db.deleteFrom("shadow_bills").where("id", "not in", kept).execute();
  const customers = sql<number>`(select count(*) from accounts)`;
  await db.insertInto("shadow_bills").values({ id, name, created_at: now, updated_at: now, customers }).execute();
  return id;
}

/** Compares, and stores the result or the failure. It throws what made it fail, unless that was the signal. */
export async function runShadowBill(
  runtime: Needs<"catalogs" | "clock" | "db">,
  id: string,
  request: ComparisonRequest,
  signal: AbortSignal,
): Promise<void> {
  const { db, clock } = runtime;
  const update = (on: Sql) =>
    builder(on)
      .updateTable("shadow_bills")
      .set({ updated_at: instant(clock.nowUs()) })
      .where("id", "=", id);
  try {
    const { periods, ...summary } = await compareInvoices(runtime, request, async (compared) => {
      signal.throwIfAborted();
      await update(db).set({ compared }).execute();
    });
    await db.transaction(async (tx) => {
      if (
        await update(tx)
          .set({ summary: json(summary) })
          .returning("id")
          .executeTakeFirst()
      )
        await savePeriods(tx, id, periods);
    });
  } catch (error) {
    await update(db)
      .set({ error: signal.aborted ? STOPPED : "The comparison failed. The server's log has the cause" })
      .execute();
    if (!signal.aborted) throw error;
  }
}

/** Those that do not agree come first, by currency and then by the size of the difference. */
async function savePeriods(tx: Sql, id: string, periods: Comparison["periods"]): Promise<void> {
  const rows = periods
    .map((period) => ({
      period,
      agrees: Number(period.status === "agrees"),
      size: decimal(period.difference.replace("-", "")),
    }))
    .sort(
      (a, b) =>
        a.agrees - b.agrees ||
        (a.period.currency ?? "").localeCompare(b.period.currency ?? "") ||
        Number(b.size - a.size),
    )
    .map(({ period }, place) => ({ period, place }));
  for (let start = 0; start < rows.length; start += ROWS_PER_WRITE) {
    await insertRows(tx, "shadow_periods", rows.slice(start, start + ROWS_PER_WRITE), {
      bill_id: ["uuid", () => id],
      place: ["int", ({ place }) => place],
      status: ["text", ({ period }) => period.status],
      document: ["json", ({ period }) => JSON.stringify(period)],
    });
  }
}

/** Newest first. */
export async function listShadowBills({ db, clock }: Needs<"clock" | "db">, id?: string): Promise<ShadowBill[]> {
  const all = builder(db).selectFrom("shadow_bills").selectAll().orderBy("created_at", "desc");
  return (await (id === undefined ? all : all.where("id", "=", id)).execute()).map((row) => {
    const error = row.summary ? null : (row.error ?? (clock.nowUs() - row.updated_at > SILENT_FOR_US ? STOPPED : null));
    return {
      id: row.id,
      name: row.name,
      createdAt: formatInstant(row.created_at),
      status: row.summary ? "done" : error ? "failed" : "running",
      progress: { done: row.compared, customers: Math.max(row.customers, row.compared) },
      error,
      summary: row.summary as ShadowBill["summary"],
    };
  });
}

export async function readShadowBill(runtime: Needs<"clock" | "db">, id: string): Promise<ShadowBill> {
  const [bill] = isUuid(id) ? await listShadowBills(runtime, id) : [];
  if (!bill)
    throw new MeterlineError("notFound", `There is no shadow bill ${id}. The last ${KEPT_SHADOW_BILLS} are kept`);
  return bill;
}

export async function listShadowPeriods(
  runtime: Needs<"clock" | "db">,
  id: string,
  { status, cursor, limit }: PageRequest & { status?: ComparedPeriod["status"] },
): Promise<Page<ComparedPeriod>> {
  await readShadowBill(runtime, id);
  const all = builder(runtime.db)
    .selectFrom("shadow_periods")
    .select(["place", "document"])
    .where("bill_id", "=", id)
    .where("place", ">", readCursor(cursor, z.int32()) ?? -1);
  const rows = await (status ? all.where("status", "=", status) : all)
    .orderBy("place")
    .limit(limit + 1)
    .execute();
  const { data, next } = pageOf(rows, limit, ({ place }) => place);
  return { data: data.map(({ document }) => document as ComparedPeriod), next };
}
