import { sql } from "kysely";
import { isUuid } from "../../domain/values/index.js";
import { builder } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { ancestry } from "../cycles/index.js";
import type { PortalLink } from "./links.js";

/** Its own customer, and those that are below it now. */
export async function reachesCustomer(db: Sql, link: PortalLink, customer: string): Promise<boolean> {
  return customer === link.customer || (await ancestry(db, customer)).includes(link.customer);
}

/** An invoice is its payer's, also where it is for a member alone. */
export async function reachesInvoice(db: Sql, link: PortalLink, id: string): Promise<boolean> {
  if (!isUuid(id)) return false;
  const period = await builder(db)
    .selectFrom("periods")
    .select(sql<string>`coalesce(payer, customer)`.as("payer"))
    .where("book", "=", sql.lit(0))
    .where("id", "=", id)
    .executeTakeFirst();
  return period !== undefined && reachesCustomer(db, link, period.payer);
}
