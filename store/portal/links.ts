import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import { z } from "zod";
import { instantSchema } from "../../domain/documents/index.js";
import { formatInstant, formatOptionalInstant, isUuid, MeterlineError } from "../../domain/values/index.js";
import { builder, instant, json, type Row } from "../../infra/db/builder.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { hashKey } from "../access/index.js";
import { getCustomer } from "../accounts/index.js";
import type { Needs } from "../needs.js";

export const PORTAL_TOKEN_PREFIX = "mlp_";

export interface PortalLink {
  readonly id: string;
  readonly customer: string;
  readonly status: "active" | "expired" | "revoked";
  /** The event properties that it may see, besides those that its invoices show. */
  readonly dimensions: readonly string[];
  readonly createdAt: string;
  readonly expiresAt: string;
  readonly revokedAt: string | null;
}

type Runtime = Needs<"clock" | "db">;

/** Only the token's hash is stored. */
export async function createLink(
  { db, clock }: Runtime,
  customer: string,
  lifeUs: number,
  dimensions: readonly string[],
): Promise<PortalLink & { readonly token: string }> {
  await getCustomer(db, customer);
  const [token, nowUs] = [PORTAL_TOKEN_PREFIX + randomBytes(24).toString("hex"), clock.nowUs()];
  const times = { created_at: instant(nowUs), expires_at: instant(nowUs + lifeUs) };
  const row = await builder(db)
    .insertInto("portal_links")
    .values({ hash: hashKey(token), customer, dimensions: json(dimensions), ...times })
    .returningAll()
    .executeTakeFirstOrThrow();
  return { ...linkOf(row, nowUs), token };
}

/** Newest first. */
export async function listLinks(
  { db, clock }: Runtime,
  customer: string,
  { cursor, limit }: PageRequest,
): Promise<Page<PortalLink>> {
  const before = readCursor(cursor, z.tuple([instantSchema, z.string().refine(isUuid)]));
  await getCustomer(db, customer);
  let links = builder(db).selectFrom("portal_links").selectAll().where("customer", "=", customer);
  if (before) links = links.where(sql<boolean>`(created_at, id) < (${instant(before[0])}, ${before[1]}::uuid)`);
  const rows = await links
    .orderBy("created_at", "desc")
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  return pageOf(
    rows.map((row) => linkOf(row, clock.nowUs())),
    limit,
    ({ createdAt, id }) => [createdAt, id],
  );
}

/** By its id or its token, of this customer or of any. */
export async function revokeLink({ db, clock }: Runtime, idOrToken: string, customer?: string): Promise<PortalLink> {
  const nowUs = clock.nowUs();
  const update = builder(db)
    .updateTable("portal_links")
    .set((eb) => ({ revoked_at: eb.fn.coalesce("revoked_at", instant(nowUs)) }))
    .where((eb) => (isUuid(idOrToken) ? eb("id", "=", idOrToken) : eb("hash", "=", hashKey(idOrToken))));
  const [row] = await (customer === undefined ? update : update.where("customer", "=", customer))
    .returningAll()
    .execute();
  if (!row) throw new MeterlineError("notFound", "There is no such portal link");
  return linkOf(row, nowUs);
}

/** It asks the database each time, so a revocation holds at once. A restored one may lack a revocation until it has recovered. */
export async function admitToken({ db, clock }: Runtime, token: string): Promise<PortalLink> {
  const row = await builder(db)
    .selectFrom("portal_links")
    .selectAll()
    .select(sql<boolean>`(select halted is not null from environment)`.as("halted"))
    .where("hash", "=", hashKey(token))
    .executeTakeFirst();
  const link = row && linkOf(row, clock.nowUs());
  if (!link || link.status === "revoked") throw new MeterlineError("unauthorized", "The link is unknown or revoked");
  if (link.status === "expired") throw new MeterlineError("sessionExpired", "The link has expired");
  if (row.halted) throw new MeterlineError("unavailable", "Billing data is unavailable for now. Try again later.");
  return link;
}

function linkOf(row: Row<"portal_links">, nowUs: number): PortalLink {
  const { id, customer, dimensions, created_at, expires_at, revoked_at } = row;
  return {
    id,
    customer,
    status: revoked_at !== null ? "revoked" : expires_at <= nowUs ? "expired" : "active",
    dimensions: dimensions as string[],
    createdAt: formatInstant(created_at),
    expiresAt: formatInstant(expires_at),
    revokedAt: formatOptionalInstant(revoked_at),
  };
}
