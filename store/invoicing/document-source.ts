import { sql } from "kysely";
import { earlierIdOf } from "../../domain/invoicing/index.js";
import { formatInstant } from "../../domain/values/index.js";
import { anyOf, builder } from "../../infra/db/builder.js";
import type { DocumentSource } from "../../infra/documents/source.js";
import type { Needs } from "../needs.js";
import { getInvoice } from "./invoices.js";
import { timezonesOf } from "./legal-invoices.js";

export async function readDocumentSource(runtime: Needs<"catalogs" | "db">, id: string): Promise<DocumentSource> {
  const { db, catalogs } = runtime;
  const invoice = await getInvoice(runtime, id);
  const { corrects, lines, number, seller } = invoice;
  const ids = [...new Set([corrects?.invoiceId, ...lines.map(earlierIdOf)])].filter((each) => each !== undefined);
  let earlier = builder(db)
    .selectFrom("invoices")
    .select(["id", "number", "finalized_at"])
    .where("id", "=", anyOf(ids));
  // One that was numbered later would change a document that has been sent.
  if (number !== null) earlier = earlier.where("number", "<", number);
  const rows = ids.length === 0 ? [] : await earlier.orderBy("number").execute();
  const charge = await builder(db)
    .selectFrom("stripe_pushes")
    .select(sql<string>`amount + tax`.as("amount"))
    .where("invoice_id", "=", invoice.id)
    .executeTakeFirst();
  return {
    invoice,
    prepaid: charge?.amount,
    timezone: invoice.timezone ?? (await timezonesOf(db, [invoice])).get(id) ?? "UTC",
    logo: seller?.logoVersion ? (await catalogs.load(db)).get(seller.logoVersion).spec.seller?.logo : undefined,
    earlier: rows.map((row) => ({ id: row.id, number: row.number, issuedAt: formatInstant(row.finalized_at) })),
  };
}
