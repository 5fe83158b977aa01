import { sql } from "kysely";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { formatInstant } from "../../domain/values/index.js";
import { anyOf, builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { ancestry } from "../cycles/index.js";
import type { Needs } from "../needs.js";
import { type Notification, queueWebhooks } from "../notifications/index.js";
import { readHalt } from "../recovery/index.js";
import { balanceView } from "./record-payment.js";
import { readStandings } from "./standings.js";

const INVOICES_PER_STEP = 250;

/** Raises `invoice.overdue`, once, for some of the invoices that are owed past their date. True if there may be more. */
export async function raiseOverdue({ db, catalogs, clock }: Needs<"catalogs" | "clock" | "db">): Promise<boolean> {
  const nowUs = clock.nowUs();
  const dueIn = (from: Sql) =>
    builder(from)
      .selectFrom("receivables as r")
      .innerJoin("invoices as i", "i.id", "r.invoice_id")
      .where(sql<boolean>`open and not notified and due_at < ${instant(nowUs)}`)
      .select(["i.id", "number", "due_at as dueUs"])
      .orderBy("due_at");
  // A restored database may lack the payments.
  if ((await dueIn(db).limit(1).execute()).length === 0 || (await readHalt(db)).halt) return false;
  return db.transaction(async (tx) => {
    const rows = await dueIn(tx).limit(INVOICES_PER_STEP).forUpdate("r").skipLocked().execute();
    const ids = rows.map(({ id }) => id);
    const notifications = (await readStandings(tx, ids)).map((standing, index): Notification => {
      const { id, number, dueUs } = rows[index] as (typeof rows)[number];
      const { customer, currency } = standing;
      const data = { invoiceId: id, number, customer, currency, dueAt: formatInstant(dueUs), ...balanceView(standing) };
      return { type: "invoice.overdue", key: id, data };
    });
    await queueWebhooks(tx, await catalogs.load(tx), notifications, nowUs);
    await builder(tx).updateTable("receivables").set({ notified: true }).where("invoice_id", "=", anyOf(ids)).execute();
    return rows.length === INVOICES_PER_STEP;
  });
}

/** Whether an invoice of the customer, or of one above it in its tree, has been overdue for longer than the catalog allows. */
export async function isBlocked(db: Sql, catalogs: CatalogHistory, customer: string, timeUs: number): Promise<boolean> {
  const afterUs = catalogs.current?.catalog.spec.invoicing.blockOverdueAfter;
  if (afterUs === undefined || afterUs > timeUs) return false;
  const overdue = await builder(db)
    .selectFrom("receivables")
    .select("invoice_id")
    .where("customer", "=", anyOf(await ancestry(db, customer)))
    .where(sql<boolean>`open and due_at < ${instant(timeUs - afterUs)}`)
    .limit(1)
    .execute();
  return overdue.length > 0;
}
