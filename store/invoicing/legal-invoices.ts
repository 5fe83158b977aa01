import { sql } from "kysely";
import {
  creditedBy,
  type EarlierInvoice,
  earlierIdOf,
  type Invoice,
  type LegalInvoice,
  makeLegal,
  storedInvoice,
} from "../../domain/invoicing/index.js";
import { sumOf } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { Profile } from "../accounts/index.js";
import type { Needs } from "../needs.js";

/** An invoice is in the first from when it has its number until it is final. Read in this order, none is missed. */
const NUMBERED = ["numbered_invoices", "invoices"] as const;

/**
 * Gives drafts, or invoices that are being numbered, their parties, payment terms and tax as things stand. The latter
 * must be in order and under the counter's lock, since a credit note's tax depends on those before it.
 */
export async function legalInvoices(
  runtime: Needs<"catalogs">,
  tx: Sql,
  invoices: readonly Invoice[],
): Promise<LegalInvoice[]> {
  if (invoices.length === 0) return [];
  const catalogs = await runtime.catalogs.load(tx);
  const names = invoices.flatMap(({ customer, lines }) => [customer, ...lines.flatMap((line) => line.customer ?? [])]);
  const profiles = await builder(tx)
    .selectFrom("accounts")
    .select(["customer", "profile"])
    .where("customer", "=", anyOf([...new Set(names)]))
    .execute();
  const customers = new Map(profiles.map(({ customer, profile }) => [customer, profile as Profile]));
  const zones = await timezonesOf(tx, invoices);
  const earlier = await earlierInvoices(tx, invoices);

  return invoices.map((invoice) => {
    const legal = makeLegal(invoice, { catalogs, customers, earlier, timezone: zones.get(invoice.id) ?? "UTC" });
    if (legal.status === "draft") return legal;
    earlier.set(legal.id, { ...legal, credited: 0n });
    const againstId = legal.corrects?.invoiceId ?? "";
    const against = earlier.get(againstId);
    if (against) earlier.set(againstId, { ...against, credited: against.credited + creditedBy(legal) });
    return legal;
  });
}

/** By invoice id. */
export async function timezonesOf(tx: Sql, invoices: readonly Pick<Invoice, "id">[]): Promise<Map<string, string>> {
  const rows = await builder(tx)
    .selectFrom("periods")
    .select(["id", "timezone"])
    .where("book", "=", sql.lit(0))
    .where("id", "=", anyOf(invoices.map(({ id }) => id)))
    .execute();
  return new Map(rows.map(({ id, timezone }) => [id, timezone]));
}

async function earlierInvoices(tx: Sql, invoices: readonly Invoice[]): Promise<Map<string, EarlierInvoice>> {
  const credited = new Set(invoices.flatMap(({ corrects }) => corrects?.invoiceId ?? []));
  const ids = new Set([...credited, ...invoices.flatMap(({ lines }) => lines.flatMap((l) => earlierIdOf(l) ?? []))]);
  const earlier = new Map<string, EarlierInvoice>();
  for (const table of ids.size > 0 ? NUMBERED : []) {
    const rows = await builder(tx)
      .selectFrom(table)
      .select("document")
      .where("id", "=", anyOf([...ids]))
      .execute();
    for (const { document } of rows) {
      const invoice = storedInvoice(document as Invoice);
      const { id, buyer, taxGroups, total } = invoice;
      earlier.set(id, { buyer, taxGroups, total, credited: credited.has(id) ? await creditedOf(tx, invoice) : 0n });
    }
  }
  return earlier;
}

async function creditedOf(tx: Sql, { id, customer, number }: Invoice): Promise<bigint> {
  const byId = new Map<string, Invoice>();
  for (const table of NUMBERED) {
    const notes = await builder(tx)
      .selectFrom(table)
      .select(["id", "document"])
      .where("customer", "=", customer)
      .where("number", ">", number)
      .where(sql<boolean>`document->'corrects'->>'invoiceId' = ${id}`)
      .execute();
    for (const note of notes) byId.set(note.id, note.document as Invoice);
  }
  return sumOf(byId.values(), creditedBy);
}
