import { sql } from "kysely";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import { type LegalInvoice, taxationOf, taxOn } from "../../domain/invoicing/index.js";
import { amountDue } from "../../domain/payments/index.js";
import {
  type Decimal,
  decimal,
  derivedId,
  formatInstant,
  formatMoney,
  MeterlineError,
  roundMoney,
  sumOf,
} from "../../domain/values/index.js";
import { anyOf, builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import { getCustomer } from "../accounts/index.js";
import { ancestry } from "../cycles/index.js";
import type { Needs } from "../needs.js";
import { type Notification, queueWebhooks } from "../notifications/index.js";
import { findPush, type Push, type PushView, pushView, setPushStatus, wakePushes } from "./push-rows.js";
import { payableInvoice, readStanding } from "./standings.js";

const ROWS_PER_STEP = 200;
const STRIPE_CUSTOMER = sql<string>`profile->'billing'->>'stripeCustomerId'`;

/** From now on, invoices are queued whichever process finalizes them, and whether or not it has Stripe's key. */
export async function connectStripe({ db, clock }: Needs<"clock" | "db">): Promise<void> {
  await builder(db)
    .insertInto("stripe_account")
    .values({ connected_at: instant(clock.nowUs()) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

async function isConnected({ config }: Needs<"config">, db: Sql): Promise<boolean> {
  if (config.stripe !== undefined) return true;
  return (await builder(db).selectFrom("stripe_account").select("singleton").execute()).length > 0;
}

/** By customer, for those that have one. */
export async function stripeCustomersOf(db: Sql, customers: readonly string[]): Promise<Map<string, string>> {
  const rows = await builder(db)
    .selectFrom("accounts")
    .select(["customer", STRIPE_CUSTOMER.as("id")])
    .where("customer", "=", anyOf(customers))
    .where(STRIPE_CUSTOMER, "is not", null)
    .execute();
  return new Map(rows.map(({ customer, id }) => [customer, id]));
}

/** Only what goes final while both Stripe and the customer are connected is queued: the rest may be settled elsewhere. */
export async function queueInvoices(
  runtime: Needs<"clock" | "config">,
  tx: Sql,
  invoices: readonly LegalInvoice[],
): Promise<void> {
  if (!(await isConnected(runtime, tx))) return;
  const linked = await stripeCustomersOf(
    tx,
    invoices.map(({ customer }) => customer),
  );
  await insertRows(
    tx,
    "stripe_pushes",
    invoices.filter(({ customer, totalWithTax }) => linked.has(customer) && decimal(totalWithTax) !== 0n),
    {
      id: ["uuid", ({ id }) => id],
      kind: ["text", ({ totalWithTax }) => (decimal(totalWithTax) < 0n ? "creditNote" : "invoice")],
      customer: ["text", ({ customer }) => customer],
      stripe_customer: ["text", ({ customer }) => linked.get(customer) as string],
      currency: ["text", ({ currency }) => currency],
      created_at: ["timestamptz", () => formatInstant(runtime.clock.nowUs())],
    },
    "on conflict (id) do nothing",
  );
}

/** Queues an invoice that was left out, or has its push tried again now. */
export function requestPush(runtime: Needs<"clock" | "config" | "db">, id: string): Promise<PushView> {
  return runtime.db.transaction(async (tx) => {
    const invoice = await payableInvoice(tx, id);
    const known = await findPush(tx, id);
    if (known === undefined || known.status === "skipped") {
      const refusal = await whyNotPushed(runtime, tx, invoice);
      if (refusal) throw new MeterlineError("nothingToPush", refusal);
      await queueInvoices(runtime, tx, [invoice]);
      await setPushStatus(tx, id, "pending");
    }
    await wakePushes(tx, [id]);
    return pushView((await findPush(tx, id)) as Push);
  });
}

async function whyNotPushed(runtime: Needs<"config">, tx: Sql, { id, customer }: LegalInvoice): Promise<string | null> {
  if (!(await isConnected(runtime, tx))) return "Stripe is not connected. Set STRIPE_SECRET_KEY";
  if ((await stripeCustomersOf(tx, [customer])).size === 0) return `${customer} has no billing.stripeCustomerId`;
  const charges = builder(tx).selectFrom("stripe_pushes").select("id").where("invoice_id", "=", id);
  if (await charges.executeTakeFirst()) return "The invoice is for a top-up that Stripe has charged";
  return amountDue(await readStanding(tx, id)) === 0n ? "Nothing is due on the invoice" : null;
}

/** Queues one charge for each fall of a top-up rule whose customer is in Stripe. True when there may be more. */
export async function queueTopUps({ db, catalogs, clock }: Needs<"catalogs" | "clock" | "db">): Promise<boolean> {
  const falls = await builder(db)
    .selectFrom("top_up_rules as r")
    .innerJoin("accounts as a", "a.customer", "r.customer")
    .select(["r.customer", "fall", "currency", "amount", STRIPE_CUSTOMER.as("stripeCustomer")])
    .where("fall", "is not", null)
    .$narrowType<{ fall: string }>()
    .where(STRIPE_CUSTOMER, "is not", null)
    .where(sql<boolean>`not exists (select from stripe_pushes p where p.customer = r.customer and p.fall = r.fall)`)
    .limit(ROWS_PER_STEP)
    .execute();
  const charges = [];
  for (const fall of falls) {
    const charge = { ...fall, amount: roundMoney(decimal(fall.amount), fall.currency) };
    charges.push({ ...charge, tax: await taxOnTopUp(db, await catalogs.load(db), charge, clock.nowUs()) });
  }
  await insertRows(
    db,
    "stripe_pushes",
    charges,
    {
      id: ["uuid", ({ fall }) => derivedId("top-up", fall)],
      kind: ["text", () => "topUp"],
      customer: ["text", ({ customer }) => customer],
      stripe_customer: ["text", ({ stripeCustomer }) => stripeCustomer],
      currency: ["text", ({ currency }) => currency],
      amount: ["numeric", ({ amount, currency }) => formatMoney(amount, currency)],
      tax: ["numeric", ({ tax, currency }) => (tax === null ? null : formatMoney(tax, currency))],
      fall: ["text", ({ fall }) => fall],
      created_at: ["timestamptz", () => formatInstant(clock.nowUs())],
    },
    "on conflict (id) do nothing",
  );
  return falls.length === ROWS_PER_STEP;
}

/** What its invoice will have, which goes to the root of the customer's tree. Null where tax plays no part. */
async function taxOnTopUp(
  db: Sql,
  catalogs: CatalogHistory,
  { customer, currency, amount }: { customer: string; currency: string; amount: Decimal },
  nowUs: number,
): Promise<Decimal | null> {
  const { billing } = await getCustomer(db, (await ancestry(db, customer)).at(-1) ?? customer);
  const { treatment, rates } = taxationOf(billing, catalogs, nowUs);
  if (treatment === "standard" && rates.length === 0) return null;
  return sumOf(rates, ({ percent }) => taxOn(amount, percent, currency));
}

/** In the transaction that gives the top-up's grant, so that its invoice is never collected again. */
export async function setTopUpInvoice(tx: Sql, id: string, invoiceId: string): Promise<void> {
  await builder(tx).updateTable("stripe_pushes").set({ invoice_id: invoiceId }).where("id", "=", id).execute();
}

/** False once other credit has lifted the balance, or the rule is gone. */
export async function isTopUpDue(db: Sql, { customer, fall }: Push): Promise<boolean> {
  const rule = builder(db).selectFrom("top_up_rules").select("fall").where("customer", "=", customer);
  return (await rule.executeTakeFirst())?.fall === fall;
}

/** Raises `wallet.topUpFailed` for the charges that were declined, and again under the same id after a restore. */
export function raiseDeclined({ db, catalogs, clock }: Needs<"catalogs" | "clock" | "db">): Promise<void> {
  return db.transaction(async (tx) => {
    const rows = await builder(tx)
      .updateTable("stripe_pushes")
      .set({ notified: true })
      .where(sql<boolean>`status = 'declined' and not notified`)
      .returning(["id", "customer", "currency", "amount", "stripe_id as stripeId", "error"])
      .execute();
    const notices = rows.map(({ id, ...data }): Notification => ({ type: "wallet.topUpFailed", key: id, data }));
    if (notices.length > 0) await queueWebhooks(tx, await catalogs.load(tx), notices, clock.nowUs());
  });
}
