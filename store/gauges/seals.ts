import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { timesOf } from "./level-rows.js";

/** A digest of a customer's levels at some time, which a close has found to be what the events before it give. */
export interface Seal {
  readonly atUs: number;
  readonly digest: string;
}

/** The latest at or before this time. */
export function readSeal(db: Sql, customer: string, timeUs: number): Promise<Seal | undefined> {
  const own = builder(db).selectFrom("gauge_seals").where("customer", "=", customer);
  const earlier = own.where("sealed_at", "<=", instant(timeUs)).select(["sealed_at as atUs", "digest"]);
  return earlier.orderBy("sealed_at", "desc").limit(1).executeTakeFirst();
}

export async function saveSeal(db: Sql, customer: string, { atUs, digest }: Seal): Promise<void> {
  await builder(db)
    .insertInto("gauge_seals")
    .values({ customer, sealed_at: instant(atUs), digest })
    .onConflict((conflict) => conflict.columns(["customer", "sealed_at"]).doUpdateSet({ digest }))
    .execute();
}

/** By customer: the time from which levels have changed. */
export async function breakSeals(tx: Sql, from: ReadonlyMap<string, number>): Promise<void> {
  if (from.size === 0) return;
  const given = timesOf(from);
  await tx.query(
    `delete from gauge_seals s using (${given.sql}) g
     where s.customer = g.customer and s.customer = any($1::text::text[]) and s.sealed_at > g.from_at`,
    given.params,
  );
}
