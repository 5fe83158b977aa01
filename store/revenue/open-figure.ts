import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import { formatMonth } from "../../domain/accounting/index.js";
import { nameSchema } from "../../domain/documents/index.js";
import { decimal, formatMoney, MeterlineError } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { amountCursor, type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { deferralText, partText } from "./figure-texts.js";
import { monthStates } from "./reckon-months.js";
import type { Deferrer, Earner, Figure, InvoicePart, Slice } from "./revenue-schemas.js";

const rankCursor = z.tuple([amountCursor, nameSchema]);

/** Of a row `r` that has a customer. */
const NAME = sql<string | null>`(select profile->>'name' from accounts a where a.customer = r.customer)`.as("name");

/** The largest first. */
export async function listEarners(db: Sql, query: Slice & PageRequest): Promise<Page<Earner>> {
  const { currency, cursor, limit } = query;
  await requireReckoned(db, query);
  const narrowing = conditionsOf(query);
  const sums =
    narrowing.length === 0
      ? sql`select customer, revenue from revenue_customers where ${inFigure(query)} and revenue <> 0`
      : sql`select customer, sum(amount) as revenue from revenue_parts
            where ${sql.join([inFigure(query), ...narrowing], sql` and `)} group by customer having sum(amount) <> 0`;
  const rows = await builder(db)
    .selectFrom(sql<{ customer: string; revenue: string }>`(${sums})`.as("r"))
    .select(["customer", NAME, sql<string>`-revenue`.as("rank")])
    .where(follows(sql`-revenue`, cursor))
    .orderBy(sql`-revenue, customer`)
    .limit(limit + 1)
    .execute();
  const { data, next } = pageOf(rows, limit, ({ rank, customer }) => [rank, customer]);
  return { data: data.map(({ rank, ...row }) => ({ ...row, amount: formatMoney(-decimal(rank), currency) })), next };
}

/** The largest balance first. */
export async function listDeferrers(db: Sql, query: Figure & PageRequest): Promise<Page<Deferrer>> {
  await requireReckoned(db, query);
  const rows = await builder(db)
    .selectFrom("revenue_customers as r")
    .select(["customer", NAME, "added", "released", "deferred", sql<string>`-deferred`.as("rank")])
    .where(inFigure(query))
    .where(sql<boolean>`(added, released, deferred) <> (0, 0, 0)`)
    .where(follows(sql`-deferred`, query.cursor))
    .orderBy(sql`-deferred, customer`)
    .limit(query.limit + 1)
    .execute();
  const { data, next } = pageOf(rows, query.limit, ({ rank, customer }) => [rank, customer]);
  return {
    data: data.map((row) => ({ customer: row.customer, name: row.name, ...deferralText(row, query.currency) })),
    next,
  };
}

/** One customer's, the largest first. */
export async function listInvoiceParts(
  db: Sql,
  query: Slice & PageRequest & { customer: string },
): Promise<Page<InvoicePart> & { total: string }> {
  await requireReckoned(db, query);
  const last = readCursor(query.cursor, z.tuple([amountCursor, z.int32()]));
  const own = builder(db)
    .selectFrom("revenue_parts as r")
    .where("customer", "=", query.customer)
    .where(sql<boolean>`${sql.join([inFigure(query), ...conditionsOf(query)], sql` and `)}`);
  const { total } = await own.select(sql<string>`coalesce(sum(amount), 0)`.as("total")).executeTakeFirstOrThrow();
  const rows = await own
    .select([
      "place",
      "plan",
      "kind",
      "charge",
      "meter",
      "amount",
      "member",
      "invoice_id",
      sql<string>`-amount`.as("rank"),
    ])
    .select(sql<number | null>`(select number from invoices where id = r.invoice_id)`.as("number"))
    .where(last ? sql<boolean>`(-amount, place) > (${sql.join(last)})` : sql<boolean>`true`)
    .orderBy(sql`-amount, place`)
    .limit(query.limit + 1)
    .execute();
  const { data, next } = pageOf(rows, query.limit, ({ rank, place }) => [rank, place]);
  return {
    data: data.map((row) => ({
      invoice: row.invoice_id,
      number: row.number,
      member: row.member,
      ...partText(row, query.currency),
    })),
    total: formatMoney(decimal(total), query.currency),
    next,
  };
}

/** A part of a month must not pass for the whole. */
async function requireReckoned(db: Sql, { month }: Figure): Promise<void> {
  const [state] = await monthStates(db, [month]);
  if (state?.reckonedUs) return;
  const message = `The month ${formatMonth(month)} is not worked out yet. Read it from GET /revenue until it has no progress`;
  throw new MeterlineError("conflict", message);
}

function inFigure({ month, currency }: Figure): RawBuilder<boolean> {
  return sql`month = ${instant(month.fromUs)} and currency = ${currency}`;
}

function conditionsOf({ plan, noPlan, kind, charge, meter }: Slice): RawBuilder<boolean>[] {
  const given = [...Object.entries({ plan, kind, charge, meter }), ["plan", noPlan ? "" : undefined]];
  return given.flatMap(([name, value]) =>
    value === undefined ? [] : sql<boolean>`${sql.ref(name as string)} = ${value}`,
  );
}

function follows(rank: RawBuilder<unknown>, cursor: string | undefined): RawBuilder<boolean> {
  const last = readCursor(cursor, rankCursor);
  return last ? sql`(${rank}, customer) > (${sql.join(last)})` : sql`true`;
}
