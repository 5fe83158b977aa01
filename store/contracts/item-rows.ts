import { type Expression, sql } from "kysely";
import type { Item } from "../../domain/contracts/index.js";
import { decimal, formatDecimal } from "../../domain/values/index.js";
import { anyOf, builder, instant, json } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";

/** As `details` holds them, with decimals as strings. */
type Details = Pick<Item, "description" | "timeUs" | "period" | "request"> & {
  readonly note?: {
    readonly invoiceId: string;
    readonly family: string;
    readonly pending: string;
    readonly takesBack?: { readonly commitment: string; readonly amount: string };
  };
};

/** In order of entry. */
async function select(db: Sql, filter: Expression<boolean>): Promise<Item[]> {
  const rows = await builder(db)
    .selectFrom("items")
    .selectAll()
    .where(filter)
    .orderBy("created_at")
    .orderBy("id")
    .execute();
  return rows.map(({ customer, kind, id, amount, created_at: createdUs, details }): Item => {
    const { note, ...rest } = details as Details;
    const takesBack = note?.takesBack && { ...note.takesBack, amount: decimal(note.takesBack.amount) };
    const item = { ...rest, customer, kind: kind as Item["kind"], id, amount: decimal(amount), createdUs };
    return note ? { ...item, note: { ...note, pending: decimal(note.pending), takesBack } } : item;
  });
}

/** Those on these periods, and all the credit notes of these customers. */
export function loadItems(db: Sql, customers: readonly string[], periodIds: readonly string[]): Promise<Item[]> {
  return select(db, sql`(period_id = ${anyOf(periodIds)} or (customer = ${anyOf(customers)} and kind = 'creditNote'))`);
}

export async function findItem(
  db: Sql,
  { customer, kind, id }: Pick<Item, "customer" | "kind" | "id">,
): Promise<Item | undefined> {
  return (await select(db, sql`customer = ${customer} and kind = ${kind} and id = ${id}`))[0];
}

export function itemsOf(db: Sql, customer: string, kind: Item["kind"]): Promise<Item[]> {
  return select(db, sql`customer = ${customer} and kind = ${kind}`);
}

export function itemsOfCustomers(db: Sql, customers: readonly string[]): Promise<Item[]> {
  return select(db, sql`customer = ${anyOf(customers)}`);
}

export async function saveItem(tx: Sql, { customer, kind, id, amount, createdUs, ...details }: Item): Promise<void> {
  const written = JSON.parse(
    JSON.stringify(details, (_, value) => (typeof value === "bigint" ? formatDecimal(value) : value)),
  );
  const row = { customer, kind, id, period_id: details.period.id, amount: formatDecimal(amount) };
  await builder(tx)
    .insertInto("items")
    .values({ ...row, created_at: instant(createdUs), details: json(written) })
    .execute();
}
