import { sql } from "kysely";
import type { Billing } from "../../domain/parties/index.js";
import { formatInstant, type JsonObject, MeterlineError } from "../../domain/values/index.js";
import { builder, json, type Row } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { lockCatalog } from "../catalog/index.js";
import { setParent } from "../cycles/index.js";
import type { Needs } from "../needs.js";
import { createAccounts } from "./account-rows.js";
import { checkTaxes } from "./billing-details.js";

/** What `accounts.profile` holds. No bill depends on it. */
export interface Profile {
  readonly name?: string | null;
  readonly metadata?: JsonObject;
  readonly enforcement?: { readonly onOutage?: "admit" | "refuse" };
  /** Its invoices' buyer and tax. */
  readonly billing?: Billing;
}

export interface Customer extends Required<Profile> {
  /** The `customer` of its events. */
  readonly id: string;
  readonly parent: string | null;
  readonly createdAt: string;
}

export async function getCustomer(db: Sql, id: string): Promise<Customer> {
  const [row] = await builder(db).selectFrom("accounts").selectAll().where("customer", "=", id).execute();
  if (!row) throw noSuchCustomer(id);
  return customerOf(row);
}

/**
 * Creates the account if need be, and replaces its profile, except a `billing` that is not given. With no `parent` it
 * takes one lock only, so it needs no lane's first.
 */
export function putCustomer(
  runtime: Needs<"catalogs" | "clock" | "config" | "db" | "environment">,
  id: string,
  profile: Profile,
  parent?: string | null,
  mustBeNew = false,
): Promise<Customer> {
  const { db, environment, clock, catalogs } = runtime;
  return db.transaction(async (tx) => {
    if (parent !== undefined) await lockCatalog(runtime, tx);
    const created = await createAccounts(tx, environment.key, [id], clock.nowUs());
    if (mustBeNew && created.length === 0)
      throw new MeterlineError("customerConflict", `There is already a customer ${id}`);
    if (profile.billing) {
      checkTaxes(profile.billing, (await getCustomer(tx, id)).billing, await catalogs.load(tx), clock.nowUs());
    }
    if (parent !== undefined) await setParent(runtime, tx, id, parent);
    await builder(tx)
      .updateTable("accounts")
      .set({ profile: sql`(profile - '{name,metadata,enforcement}'::text[]) || ${json(profile)}::jsonb` })
      .where("customer", "=", id)
      .execute();
    return getCustomer(tx, id);
  });
}

export function noSuchCustomer(id: string): MeterlineError {
  return new MeterlineError("notFound", `There is no customer ${id}`);
}

export function customerOf({ customer, created_at, profile, parent }: Row<"accounts">): Customer {
  const { name = null, metadata = {}, enforcement = {}, billing = {} } = profile as Profile;
  return { id: customer, name, metadata, enforcement, billing, parent, createdAt: formatInstant(created_at) };
}
