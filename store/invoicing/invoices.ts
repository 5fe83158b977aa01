import { type Expression, type SelectQueryBuilder, sql } from "kysely";
import { z } from "zod";
import { instantSchema, nameSchema } from "../../domain/documents/index.js";
import { type Invoice, type LegalInvoice, storedInvoice } from "../../domain/invoicing/index.js";
import { formatInstant, isUuid, MeterlineError } from "../../domain/values/index.js";
import { builder, instant, type Tables } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import type { Needs } from "../needs.js";
import { type WithPaymentStatus, withPaymentStatus } from "../payments/index.js";
import { buildDrafts } from "./drafts.js";
import { legalInvoices } from "./legal-invoices.js";

export interface InvoiceQuery extends PageRequest {
  readonly customer?: string;
  readonly status?: Invoice["status"];
  readonly number?: number;
  readonly order?: "newest";
}

export interface InvoiceRef {
  readonly id: string;
  readonly customer: string;
  readonly startUs: number;
}

/** `document` is the final invoice, where there is one. */
type InvoiceRow = InvoiceRef & { readonly document: Invoice | null; readonly isCycle: boolean };

const cursorSchema = z.tuple([nameSchema, instantSchema, z.boolean(), z.string().refine(isUuid)]);

const PLACE = sql`start_at, kind = 'cycle', periods.id`;

type Rows = SelectQueryBuilder<Tables, "periods" | "invoices", InvoiceRow>;

/** By customer, then start, with a cycle after what it deducts. The newest are by start, or if all final by number. */
export function listInvoices(runtime: Needs<"catalogs" | "db">, query: InvoiceQuery): Promise<Page<WithPaymentStatus>> {
  const isByNumber = query.order === "newest" && query.status === "final";
  return runtime.db.transaction(
    async (tx) => {
      let listed = invoiceRows(tx).where(
        sql<boolean>`(not retired or carried_facts > 0 or owes or invoices.id is not null)`,
      );
      if (query.customer !== undefined) listed = listed.where(await addressedTo(tx, query.customer));
      if (query.status) listed = listed.where("invoices.id", query.status === "final" ? "is not" : "is", null);
      if (query.number !== undefined) listed = listed.where("number", "=", query.number);
      const rows = await (isByNumber ? byNumber : byStart)(listed, query)
        .limit(query.limit + 1)
        .execute();
      const { data, next } = pageOf(rows, query.limit, (row) =>
        isByNumber ? row.document?.number : [row.customer, formatInstant(row.startUs), row.isCycle, row.id],
      );
      return { data: await withDrafts(runtime, tx, data), next };
    },
    { snapshot: true },
  );
}

function byNumber(rows: Rows, { cursor }: InvoiceQuery): Rows {
  return rows.where("number", "<", readCursor(cursor, z.int()) ?? Number.MAX_SAFE_INTEGER).orderBy("number", "desc");
}

function byStart(rows: Rows, query: InvoiceQuery): Rows {
  const [customer = "", startUs = 0, isCycle = false, id = "00000000-0000-0000-0000-000000000000"] =
    readCursor(query.cursor, cursorSchema) ?? [];
  const last = sql`${instant(startUs)}, ${isCycle}::boolean, ${id}::uuid`;
  if (query.order === "newest") {
    const earlier = query.cursor === undefined ? rows : rows.where(sql<boolean>`(${PLACE}) < (${last})`);
    return earlier
      .where(sql<boolean>`start_at > '-infinity'`)
      .orderBy(sql`start_at desc, kind = 'cycle' desc, periods.id desc`);
  }
  if (query.customer === undefined) {
    return rows
      .where(sql<boolean>`(periods.customer, start_at) >= (${customer}, ${instant(startUs)})`)
      .where(sql<boolean>`(periods.customer, ${PLACE}) > (${customer}, ${last})`)
      .orderBy(sql`periods.customer, ${PLACE}`);
  }
  if (query.cursor === undefined) return rows.orderBy(PLACE);
  return rows.where("start_at", ">=", instant(startUs)).where(sql<boolean>`(${PLACE}) > (${last})`).orderBy(PLACE);
}

/** A payer also has the invoices that its members' advance fees and one-offs have to themselves. */
async function addressedTo(tx: Sql, customer: string): Promise<Expression<boolean>> {
  const account = await builder(tx)
    .selectFrom("accounts")
    .select("settles")
    .where("customer", "=", customer)
    .executeTakeFirst();
  const own = sql<boolean>`(periods.customer = ${customer} and payer is null)`;
  return account?.settles ? sql`(${own} or (payer = ${customer} and kind <> 'cycle'))` : own;
}

export function getInvoice(runtime: Needs<"catalogs" | "db">, id: string): Promise<WithPaymentStatus> {
  return runtime.db.transaction(
    async (tx) => {
      const rows = isUuid(id) ? await invoiceRows(tx).where("periods.id", "=", id).execute() : [];
      const [invoice] = await withDrafts(runtime, tx, rows);
      if (!invoice) throw new MeterlineError("notFound", `There is no invoice ${id}`);
      return invoice;
    },
    { snapshot: true },
  );
}

function invoiceRows(tx: Sql): Rows {
  return builder(tx)
    .selectFrom("periods")
    .leftJoin("invoices", "invoices.id", "periods.id")
    .select([
      "periods.id",
      "periods.customer",
      "start_at as startUs",
      "document",
      sql<boolean>`kind = 'cycle'`.as("isCycle"),
    ])
    .where("book", "=", sql.lit(0))
    .where(sql<boolean>`((invoiced and (payer is null or kind <> 'cycle')) or invoices.id is not null)`)
    .$narrowType<{ document: Invoice | null }>();
}

async function withDrafts(
  runtime: Needs<"catalogs">,
  tx: Sql,
  rows: readonly InvoiceRow[],
): Promise<WithPaymentStatus[]> {
  const drafts = await buildDrafts(
    runtime,
    tx,
    rows.filter((row) => row.document === null),
  );
  const legal = new Map((await legalInvoices(runtime, tx, [...drafts.values()])).map((draft) => [draft.id, draft]));
  const invoices = rows.map((row) =>
    row.document ? storedInvoice(row.document) : (legal.get(row.id) as LegalInvoice),
  );
  return withPaymentStatus(tx, invoices);
}
