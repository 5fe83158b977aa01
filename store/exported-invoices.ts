import type { Invoice } from "../domain/invoicing/invoice.js";
import { formatOptionalInstant } from "../domain/values/instant.js";
import type { JsonObject } from "../domain/values/json.js";
import type { Runtime } from "./runtime.js";

export interface ExportQuery {
  readonly customer?: string;
  /** Periods that start in `[fromUs, toUs)`. */
  readonly fromUs?: number;
  readonly toUs?: number;
  readonly afterNumber?: number;
}

/** With the customer's metadata as it is now. */
export type ExportedInvoice = Invoice & { readonly metadata: JsonObject };

const PAGE = 1000;
const FROM = `from invoices i join accounts a using (customer) join periods p on p.book = 0 and p.id = i.id
  where i.number > $1 and ($2::text is null or i.customer = $2)
    and ($3::timestamptz is null or p.start_at >= $3) and ($4::timestamptz is null or p.start_at < $4)`;

function filtersOf({ customer, fromUs, toUs }: ExportQuery): (string | null)[] {
  return [customer ?? null, formatOptionalInstant(fromUs ?? null), formatOptionalInstant(toUs ?? null)];
}

/** Final invoices by number. Numbers are committed in order, so going on after the last one seen misses none. */
export async function* exportedInvoices({ db }: Runtime, query: ExportQuery): AsyncGenerator<ExportedInvoice> {
  for (let after: number | undefined = query.afterNumber ?? 0; after !== undefined; ) {
    const rows: { number: number; document: Invoice; metadata: JsonObject | null }[] = await db.query(
      `select i.number, i.document, a.profile->'metadata' as metadata ${FROM} order by i.number limit ${PAGE}`,
      [after, ...filtersOf(query)],
    );
    for (const { document, metadata } of rows) yield { ...document, metadata: metadata ?? {} };
    after = rows[PAGE - 1]?.number;
  }
}

/** The keys of the exported customers' metadata, sorted. */
export async function metadataKeys({ db }: Runtime, query: ExportQuery): Promise<string[]> {
  const rows = await db.query<{ key: string }>(
    `select distinct jsonb_object_keys(a.profile->'metadata') as key ${FROM}
       and jsonb_typeof(a.profile->'metadata') = 'object'`,
    [query.afterNumber ?? 0, ...filtersOf(query)],
  );
  return rows.map(({ key }) => key).sort();
}
