import { sql } from "kysely";
import { z } from "zod";
import type { CatalogHistory, WebhookType } from "../../domain/catalog/index.js";
import { derivedId, formatInstant, formatOptionalInstant, isUuid, MeterlineError } from "../../domain/values/index.js";
import { builder, instant, type Row } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { type Page, type PageRequest, pageOf, readCursor } from "../../infra/db/page.js";
import { insertRows } from "../../infra/db/rows.js";
import type { Needs } from "../needs.js";

export interface Notification {
  readonly type: WebhookType;
  /** The same whenever the same thing is told. */
  readonly key: string;
  readonly data: object;
}

export const DELIVERY_STATUSES = ["pending", "delivered", "failed"] as const;

/** The public form. Its id is the request's `webhook-id`. */
export interface Delivery {
  readonly id: string;
  readonly type: WebhookType;
  readonly url: string;
  readonly status: (typeof DELIVERY_STATUSES)[number];
  readonly attempts: number;
  readonly createdAt: string;
  readonly lastAttemptAt: string | null;
  readonly nextAttemptAt: string | null;
  readonly lastError: string | null;
  readonly payload: unknown;
}

/** In the transaction that makes the notifications true: one delivery for each endpoint that takes their type. */
export async function queueWebhooks(
  tx: Sql,
  catalogs: CatalogHistory,
  notifications: readonly Notification[],
  nowUs: number,
): Promise<void> {
  const timestamp = formatInstant(nowUs);
  const deliveries = (catalogs.current?.catalog.spec.webhooks ?? []).flatMap(({ url, events }) =>
    notifications.filter(({ type }) => events.includes(type)).map((notification) => ({ ...notification, url })),
  );
  await insertRows(
    tx,
    "webhook_deliveries",
    deliveries,
    {
      id: ["uuid", ({ type, key, url }) => derivedId("webhook", type, key, url)],
      type: ["text", ({ type }) => type],
      url: ["text", ({ url }) => url],
      body: ["text", ({ type, data }) => JSON.stringify({ type, timestamp, data })],
      created_at: ["timestamptz", () => timestamp],
      next_attempt_at: ["timestamptz", () => timestamp],
    },
    "on conflict (id) do nothing",
  );
}

/** Oldest first, unless `order` says otherwise. */
export async function listDeliveries(
  { db }: Needs<"db">,
  { status, order, cursor, limit }: PageRequest & { readonly status?: Delivery["status"]; readonly order?: "newest" },
): Promise<Page<Delivery>> {
  const later = builder(db)
    .selectFrom("webhook_deliveries")
    .selectAll()
    .where("position", order ? "<" : ">", readCursor(cursor, z.int()) ?? (order ? Number.MAX_SAFE_INTEGER : 0));
  const rows = await (status ? later.where("status", "=", status) : later)
    .orderBy("position", order ? "desc" : "asc")
    .limit(limit + 1)
    .execute();
  const { data, next } = pageOf(rows, limit, (row) => row.position);
  return { data: data.map(deliveryOf), next };
}

/** Sends it again now, whatever its status, with all its attempts ahead of it. */
export async function retryDelivery({ db, clock }: Needs<"clock" | "db">, id: string): Promise<Delivery> {
  const retry = builder(db)
    .updateTable("webhook_deliveries")
    .set({ status: "pending", attempts: 0, next_attempt_at: instant(clock.nowUs()) });
  const [row] = isUuid(id) ? await retry.where("id", "=", id).returningAll().execute() : [];
  if (row === undefined) throw new MeterlineError("notFound", `There is no webhook delivery ${id}`);
  return deliveryOf(row);
}

/** Deletes up to `limit` deliveries with this status that were last tried before this time, and says how many. */
export async function pruneDeliveries(
  db: Sql,
  status: Exclude<Delivery["status"], "pending">,
  beforeUs: number,
  limit: number,
): Promise<number> {
  const old = builder(db)
    .selectFrom("webhook_deliveries")
    .select("id")
    .where("status", "=", status)
    .where("last_attempt_at", "<", instant(beforeUs));
  const some = sql<string>`any(array${old.orderBy("last_attempt_at").limit(limit).forUpdate().skipLocked()})`;
  return (await builder(db).deleteFrom("webhook_deliveries").where("id", "=", some).returning("id").execute()).length;
}

function deliveryOf(row: Row<"webhook_deliveries">): Delivery {
  return {
    id: row.id,
    type: row.type as WebhookType,
    url: row.url,
    status: row.status as Delivery["status"],
    attempts: row.attempts,
    createdAt: formatInstant(row.created_at),
    lastAttemptAt: formatOptionalInstant(row.last_attempt_at),
    nextAttemptAt: formatOptionalInstant(row.next_attempt_at),
    lastError: row.last_error,
    payload: JSON.parse(row.body),
  };
}
