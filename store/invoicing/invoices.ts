import { type SelectQueryBuilder, sql } from "kysely";
import { z } from "zod";
import { type Account, type Period, readingsIn } from "../../domain/accounts/index.js";
import type { CycleEvents } from "../../domain/billing/index.js";
import { instantSchema, nameSchema } from "../../domain/documents/index.js";
import {
  describerOf,
  draftInvoices,
  type Invoice,
  involvedIn,
  type LegalInvoice,
  payInOrder,
  storedInvoice,
} from "../../domain/invoicing/index.js";
import { formatInstant, isUuid, MeterlineError } from "../../domain/values/index.js";
import { builder, instant, type Tables } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { loadForBills } from "../accounts/index.js";
import { loadTotals, streamedEvents } from "../history/index.js";
import type { Needs } from "../needs.js";
import { type WithPaymentStatus, withPaymentStatus } from "../payments/index.js";
import { countUnrated } from "../pipeline/index.js";
import { legalInvoices } from "./legal-invoices.js";

export interface InvoiceQuery extends PageRequest {
  readonly customer?: string;
  readonly status?: Invoice["status"];
}

export interface InvoiceRef {
  readonly id: string;
  readonly customer: string;
  readonly startUs: number;
}

/** `document` is the final invoice, where there is one. */
type InvoiceRow = InvoiceRef & { readonly document: Invoice | null };

/** With more, a draft takes the draws as they were made, and only the close reads the events. */
const MAX_DRAFT_READINGS = 50_000;
const cursorSchema = z.tuple([nameSchema, instantSchema, z.string().refine(isUuid)]);

/** By customer, then period. */
export function listInvoices(runtime: Needs<"catalogs" | "db">, query: InvoiceQuery): Promise<Page<WithPaymentStatus>> {
  const [customer = "", startUs = 0, id = "00000000-0000-0000-0000-000000000000"] =
    readCursor(query.cursor, cursorSchema) ?? [];
  return runtime.db.transaction(
    async (tx) => {
      // Beside an equal customer, an index starts at a row comparison only if that leaves the customer out.
      const later =
        query.customer === customer
          ? sql<boolean>`(start_at, periods.id) > (${instant(startUs)}, ${id}::uuid)`
          : sql<boolean>`(periods.customer, start_at, periods.id) > (${customer}, ${instant(startUs)}, ${id}::uuid)`;
      let listed = invoiceRows(tx)
        .where(later)
        .where(sql<boolean>`(not retired or carried_facts > 0 or invoices.id is not null)`);
      if (query.customer !== undefined) listed = listed.where("periods.customer", "=", query.customer);
      if (query.status) listed = listed.where("invoices.id", query.status === "final" ? "is not" : "is", null);
      const rows = await listed
        .orderBy(sql`periods.customer, start_at, periods.id`)
        .limit(query.limit + 1)
        .execute();
      const { data, next } = pageOf(rows, query.limit, (row) => [row.customer, formatInstant(row.startUs), row.id]);
      return { data: await withDrafts(runtime, tx, data), next };
    },
    { snapshot: true },
  );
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

function invoiceRows(tx: Sql): SelectQueryBuilder<Tables, "periods" | "invoices", InvoiceRow> {
  return builder(tx)
    .selectFrom("periods")
    .leftJoin("invoices", "invoices.id", "periods.id")
    .select(["periods.id", "periods.customer", "start_at as startUs", "document"])
    .where("book", "=", sql.lit(0))
    .where(sql<boolean>`(invoiced or invoices.id is not null)`)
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

/**
 * By id. Open periods need a snapshot; closed ones come from their stored facts, and are the same in any transaction.
 * `onPosted` gets each account with its drafts' bills posted, and so with their draws.
 */
export async function buildDrafts(
  runtime: Needs<"catalogs">,
  tx: Sql,
  refs: readonly InvoiceRef[],
  onPosted?: (account: Account) => void,
): Promise<Map<string, Invoice>> {
  if (refs.length === 0) return new Map();
  const ids = new Set(refs.map(({ id }) => id));
  const { accounts } = await loadForBills(tx, refs);
  const totals = await loadTotals(tx, [...accounts.keys()], [...ids]);
  const catalogs = await runtime.catalogs.load(tx);

  const periods = [...accounts.values()].flatMap((account) => account.periods.filter(({ id }) => ids.has(id)));
  const spans = periods.flatMap(({ id, account, startUs, endUs, retired }) =>
    retired ? [] : [{ id, customer: account.customer, startUs, endUs }],
  );
  const unrated = await countUnrated(tx, spans);
  const eventsOf = (period: Period): CycleEvents | undefined =>
    readingsIn(period) > MAX_DRAFT_READINGS ? undefined : streamedEvents((work) => work(tx), catalogs, period, null);
  const drafts = new Map<string, Invoice>();
  for (const [customer, account] of accounts) {
    const wanted = account.periods.filter(({ id }) => ids.has(id));
    const paid = await payInOrder(catalogs, account, involvedIn(account, wanted), eventsOf);
    for (const draft of draftInvoices(catalogs, account, wanted, totals.get(customer) ?? [], paid)) {
      drafts.set(draft.id, { ...draft, unratedEvents: unrated.get(draft.id) ?? 0 });
    }
    onPosted?.(account);
  }
  const describe = describerOf(
    catalogs,
    [...accounts.values()].flatMap((account) => account.periods),
  );
  return new Map([...drafts].map(([id, draft]) => [id, describe(draft)]));
}
