import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import { currencySchema, instantSchema } from "../../domain/documents/index.js";
import { DAY_US, decimal, formatInstant, formatMoney, grouped, isUuid, sumOf } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import type { Needs } from "../needs.js";

const AGES = ["1-30", "31-60", "61-90", "over90"] as const;
const DAYS_PER_AGE = 30;

const money = z.string().meta({ format: "decimal" });
const age = z.enum(AGES).describe("In days past the due date");
const sums = { invoices: z.int(), amountDue: money };

export const overdueFilterSchema = z.object({ currency: currencySchema.optional(), age: age.optional() });

export const overdueInvoiceSchema = z.object({
  id: z.string(),
  number: z.int(),
  customer: z.string(),
  currency: z.string(),
  dueAt: z.string().meta({ format: "date-time" }),
  daysOverdue: z.int().describe("A day that has begun counts"),
  totalWithTax: money,
  amountDue: money,
});

export const overdueTotalSchema = z.object({
  currency: z.string(),
  ...sums,
  ages: z.array(z.object({ age, ...sums })),
});

interface Row {
  readonly id: string;
  readonly number: number;
  readonly customer: string;
  readonly dueUs: number;
  readonly currency: string;
  readonly total: string;
  readonly settled: string;
  readonly age: number;
}

function overdueAt(nowUs: number, after: RawBuilder<boolean> = sql`true`): RawBuilder<Row> {
  return sql`(
    select r.invoice_id as id, i.number, r.customer, r.due_at as "dueUs", i.currency, i.total,
           (select coalesce(sum(amount), 0) from payments where invoice_id = r.invoice_id) as settled,
           least(ceil(extract(epoch from ${instant(nowUs)} - r.due_at) / 86400 / ${sql.lit(DAYS_PER_AGE)}), ${sql.lit(AGES.length)})::int - 1 as age
    from receivables r cross join lateral (
      select number, currency, "totalWithTax" as total
      from invoices, json_to_record(document) as d(currency text, "totalWithTax" numeric) where id = r.invoice_id) i
    where r.open and r.due_at < ${instant(nowUs)} and ${after})`;
}

/** The longest overdue first. */
export async function listOverdue(
  { db, clock }: Needs<"clock" | "db">,
  query: z.output<typeof overdueFilterSchema> & PageRequest,
): Promise<Page<z.output<typeof overdueInvoiceSchema>>> {
  const nowUs = clock.nowUs();
  const last = readCursor(query.cursor, z.tuple([instantSchema, z.string().refine(isUuid)]));
  const after = last && sql<boolean>`(r.due_at, r.invoice_id) > (${instant(last[0])}, ${last[1]}::uuid)`;
  let listed = builder(db).selectFrom(overdueAt(nowUs, after).as("o")).selectAll();
  if (query.currency) listed = listed.where("currency", "=", query.currency);
  if (query.age) listed = listed.where("age", "=", AGES.indexOf(query.age));
  const rows = await listed
    .orderBy("dueUs")
    .orderBy("id")
    .limit(query.limit + 1)
    .execute();
  const { data, next } = pageOf(rows, query.limit, ({ dueUs, id }) => [formatInstant(dueUs), id]);
  const invoices = data.map(({ id, number, customer, currency, dueUs, total, settled }) => ({
    id,
    number,
    customer,
    currency,
    dueAt: formatInstant(dueUs),
    daysOverdue: Math.ceil((nowUs - dueUs) / DAY_US),
    totalWithTax: formatMoney(decimal(total), currency),
    amountDue: formatMoney(decimal(total) - decimal(settled), currency),
  }));
  return { data: invoices, next };
}

export async function totalOverdue({
  db,
  clock,
}: Needs<"clock" | "db">): Promise<z.output<typeof overdueTotalSchema>[]> {
  const rows = await builder(db)
    .selectFrom(overdueAt(clock.nowUs()).as("o"))
    .select(["currency", "age", sql<number>`count(*)`.as("invoices"), sql<string>`sum(total - settled)`.as("due")])
    .groupBy(["currency", "age"])
    .orderBy("currency")
    .execute();
  return [...grouped(rows, ({ currency }) => currency)].map(([currency, own]) => {
    const sumsOf = (some: typeof rows): { invoices: number; amountDue: string } => ({
      invoices: some.reduce((count, { invoices }) => count + invoices, 0),
      amountDue: formatMoney(
        sumOf(some, ({ due }) => decimal(due)),
        currency,
      ),
    });
    const ages = AGES.map((name, index) => ({ age: name, ...sumsOf(own.filter((row) => row.age === index)) }));
    return { currency, ...sumsOf(own), ages };
  });
}
