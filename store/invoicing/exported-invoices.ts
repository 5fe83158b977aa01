import { type RawBuilder, type SelectQueryBuilder, sql } from "kysely";
import { localMidnight } from "../../domain/calendar/index.js";
import type { WrittenTime } from "../../domain/documents/index.js";
import { type Invoice, storedInvoice } from "../../domain/invoicing/index.js";
import { formatInstant, type JsonObject } from "../../domain/values/index.js";
import { builder, json, type Tables, type Timestamp } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { Needs } from "../needs.js";
import { type WithPaymentStatus, withPaymentStatus } from "../payments/index.js";

export interface ExportQuery {
  readonly customer?: string;
  /** Periods that start in `[from, to)`. A plain date is midnight in each period's own time zone. */
  readonly from?: WrittenTime;
  readonly to?: WrittenTime;
  readonly afterNumber?: number;
}

/** With the customer's metadata as it is now. */
export type ExportedInvoice = WithPaymentStatus & { readonly metadata: JsonObject };

const PAGE = 1000;

type Selection = SelectQueryBuilder<Tables, "invoices" | "accounts" | "periods", object>;

/** Each bound is given by time zone. Postgres may know other zones than the periods were counted in. */
async function selectionOf(db: Sql, { customer, from, to }: ExportQuery, after: number): Promise<Selection> {
  const zones = from || to ? await builder(db).selectFrom("periods").select("timezone").distinct().execute() : [];
  function bound({ us, isDate }: WrittenTime): RawBuilder<Timestamp> {
    const times = zones.map(({ timezone }) => [timezone, formatInstant(isDate ? localMidnight(us, timezone) : us)]);
    return sql`(${json(Object.fromEntries(times))}::jsonb->>timezone)::timestamptz`;
  }
  let selected = builder(db)
    .selectFrom("invoices")
    .innerJoin("accounts", "accounts.customer", "invoices.customer")
    .innerJoin("periods", "periods.id", "invoices.id")
    .where("book", "=", sql.lit(0))
    .where("number", ">", after);
  if (customer !== undefined) selected = selected.where("invoices.customer", "=", customer);
  if (from) selected = selected.where("start_at", ">=", bound(from));
  if (to) selected = selected.where("start_at", "<", bound(to));
  return selected;
}

/** Final invoices by number. Numbers are committed in order, so going on after the last one seen misses none. */
export async function* exportedInvoices({ db }: Needs<"db">, query: ExportQuery): AsyncGenerator<ExportedInvoice> {
  for (let after: number | undefined = query.afterNumber ?? 0; after !== undefined; ) {
    const selected: Selection = await selectionOf(db, query, after);
    const rows = await selected
      .select(["number", "document", sql<JsonObject | null>`profile->'metadata'`.as("metadata")])
      .orderBy("number")
      .limit(PAGE)
      .execute();
    const invoices = rows.map((row) => ({ ...storedInvoice(row.document as Invoice), metadata: row.metadata ?? {} }));
    yield* await withPaymentStatus(db, invoices);
    after = rows[PAGE - 1]?.number;
  }
}

/** The keys of the exported customers' metadata, sorted. */
export async function metadataKeys({ db }: Needs<"db">, query: ExportQuery): Promise<string[]> {
  const rows = await (await selectionOf(db, query, query.afterNumber ?? 0))
    .select(sql<string>`jsonb_object_keys(profile->'metadata')`.as("key"))
    .distinct()
    .where(sql<boolean>`jsonb_typeof(profile->'metadata') = 'object'`)
    .execute();
  return rows.map(({ key }) => key).sort();
}
