import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import { instantSchema, nameSchema } from "../../domain/documents/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { type Customer, customerOf } from "./customers.js";

export interface CustomerQuery extends PageRequest {
  /** A prefix of the id. */
  readonly search?: string;
  /** A prefix of the id, or of words in the name. */
  readonly find?: string;
  readonly parent?: string;
  /** Without it, by id. */
  readonly order?: "newest";
}

/** As its index has it. */
const NAME_WORDS = sql`name_words(coalesce(profile->>'name', '') || ' ' || coalesce(profile->'billing'->>'legalName', ''))`;

export async function listCustomers(db: Sql, query: CustomerQuery): Promise<Page<Customer>> {
  const { cursor, limit, search, find, parent, order } = query;
  const all = builder(db).selectFrom("accounts").selectAll();
  // `offset 0` finds the matches first. A walk in the list's order would read every name to find a rare one.
  let listed = builder(db)
    .selectFrom((find ? all.where(matching(find)).offset(sql.lit(0)) : all).as("a"))
    .selectAll();
  if (search) listed = listed.where(sql<boolean>`starts_with(customer, ${search})`);
  if (parent !== undefined) listed = listed.where("parent", "=", parent);
  if (order === undefined) {
    const [after] = readCursor(cursor, z.tuple([nameSchema])) ?? [""];
    listed = listed.where("customer", ">", after).orderBy("customer");
  } else {
    const last = readCursor(cursor, z.tuple([nameSchema, instantSchema]));
    if (last) listed = listed.where(sql<boolean>`(created_at, customer) < (${instant(last[1])}, ${last[0]})`);
    listed = listed.orderBy("created_at", "desc").orderBy("customer", "desc");
  }
  const rows = await listed.limit(limit + 1).execute();
  return pageOf(rows.map(customerOf), limit, ({ id, createdAt }) => (order ? [id, createdAt] : [id]));
}

function matching(text: string): RawBuilder<boolean> {
  const prefixes = sql`(select string_agg(quote_literal(lexeme) || ':*', ' & ')::tsquery from unnest(name_words(${text})))`;
  return sql`((customer >= ${text} and customer < ${`${text}\u{10ffff}`}) or (profile <> '{}' and ${NAME_WORDS} @@ ${prefixes}))`;
}
