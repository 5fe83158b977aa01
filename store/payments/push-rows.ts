import { sql } from "kysely";
import { z } from "zod";
import { formatInstant } from "../../domain/values/index.js";
import { anyOf, builder, instant, type Row } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";

export const PUSH_KINDS = ["invoice", "creditNote", "topUp"] as const;

/**
 * `pending` is not in Stripe yet, `refused` is not either and needs an operator, and `open` is there and not yet paid.
 * The others are ends: `skipped` had nothing left to send, and `declined` is a top-up that was not paid.
 */
export const PUSH_STATUSES = ["pending", "refused", "open", "done", "skipped", "declined"] as const;
export type PushStatus = (typeof PUSH_STATUSES)[number];

/** One thing that Stripe is to have, exactly once. */
export type Push = Row<"stripe_pushes"> & { readonly kind: (typeof PUSH_KINDS)[number]; readonly status: PushStatus };

/** The public form. */
export interface PushView {
  readonly id: string;
  readonly kind: Push["kind"];
  readonly customer: string;
  readonly stripeCustomerId: string;
  readonly status: PushStatus;
  readonly stripeId: string | null;
  readonly error: string | null;
  readonly createdAt: string;
}

export function pushView({ id, kind, customer, status, error, ...push }: Push): PushView {
  const { stripe_customer: stripeCustomerId, stripe_id: stripeId } = push;
  return { id, kind, customer, stripeCustomerId, status, stripeId, error, createdAt: formatInstant(push.created_at) };
}

function pushes(db: Sql) {
  return builder(db).selectFrom("stripe_pushes").selectAll().$castTo<Push>();
}

export function findPush(db: Sql, id: string): Promise<Push | undefined> {
  return pushes(db).where("id", "=", id).executeTakeFirst();
}

export function findPushes(db: Sql, ids: readonly string[]): Promise<Push[]> {
  return pushes(db).where("id", "=", anyOf(ids)).execute();
}

export function findPushByStripeId(db: Sql, stripeId: string): Promise<Push | undefined> {
  return pushes(db).where("stripe_id", "=", stripeId).executeTakeFirst();
}

/** The last of the customer's invoices in this currency that Stripe had before this push. */
export function findPushBefore(db: Sql, { customer, currency, position }: Push): Promise<Push | undefined> {
  return pushes(db)
    .where("customer", "=", customer)
    .where("currency", "=", currency)
    .where("position", "<", position)
    .where(sql<boolean>`kind = 'invoice' and status in ('open', 'done')`)
    .orderBy("position", "desc")
    .limit(1)
    .executeTakeFirst();
}

/** Oldest first. */
export async function listPushes(
  db: Sql,
  { status, customer, cursor, limit }: PageRequest & { readonly status?: PushStatus; readonly customer?: string },
): Promise<Page<PushView>> {
  let listed = pushes(db).where("position", ">", readCursor(cursor, z.int()) ?? 0);
  if (status) listed = listed.where("status", "=", status);
  if (customer !== undefined) listed = listed.where("customer", "=", customer);
  const rows = await listed
    .orderBy("position")
    .limit(limit + 1)
    .execute();
  const { data, next } = pageOf(rows, limit, ({ position }) => position);
  return { data: data.map(pushView), next };
}

/** Has them looked at again soon, even if one is being worked on now. */
export async function wakePushes(db: Sql, ids: readonly string[]): Promise<void> {
  await builder(db)
    .updateTable("stripe_pushes")
    .set({ next_attempt_at: instant(0) })
    .where("id", "=", anyOf(ids))
    .execute();
}

/** `done` is for good, since it may be learned from a webhook while a worker still has older news. */
export async function setPushStatus(db: Sql, id: string, status: PushStatus, error?: string): Promise<void> {
  await builder(db)
    .updateTable("stripe_pushes")
    .set({ status, error: error ?? null })
    .where("id", "=", id)
    .where("status", "<>", "done")
    .execute();
}
