import { createHash, randomBytes } from "node:crypto";
import { formatInstant, formatOptionalInstant, isUuid, MeterlineError } from "../../domain/values/index.js";
import type { Scope } from "../../infra/config/scopes.js";
import { builder, instant, json, type Row } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import type { Needs } from "../needs.js";

export interface ApiKey {
  readonly id: string;
  readonly name: string;
  /** The first characters of the secret, to recognize it by. */
  readonly prefix: string;
  readonly scopes: readonly Scope[];
  readonly createdAt: string;
  readonly revokedAt: string | null;
}

export interface NewApiKey extends ApiKey {
  /** The secret. It is not stored, so it cannot be shown again. */
  readonly key: string;
}

/** A secret has 192 random bits, so a fast hash is as safe as a slow one. */
export function hashKey(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

export async function createKey(db: Sql, name: string, scopes: readonly Scope[], nowUs: number): Promise<NewApiKey> {
  const key = `mtl_${randomBytes(24).toString("hex")}`;
  const row = await builder(db)
    .insertInto("api_keys")
    .values({ hash: hashKey(key), prefix: key.slice(0, 10), name, scopes: json(scopes), created_at: instant(nowUs) })
    .returningAll()
    .executeTakeFirstOrThrow();
  return { ...keyOf(row), key };
}

/** An admin key, unless the environment has ever had one of any scope. Of several starting together, one gets it. */
export function createFirstKey({ db, clock }: Needs<"clock" | "db">): Promise<NewApiKey | undefined> {
  return db.transaction(async (tx) => {
    await tx.query("lock table api_keys in exclusive mode");
    const existing = await builder(tx).selectFrom("api_keys").select("id").limit(1).execute();
    return existing.length > 0 ? undefined : createKey(tx, "first key", ["admin"], clock.nowUs());
  });
}

export async function listKeys(db: Sql): Promise<ApiKey[]> {
  return (await builder(db).selectFrom("api_keys").selectAll().orderBy("created_at").orderBy("id").execute()).map(
    keyOf,
  );
}

/** By its id, or by its secret: whoever finds a leaked key has only that. */
export async function revokeKey(db: Sql, idOrSecret: string, nowUs: number): Promise<ApiKey> {
  const row = await builder(db)
    .updateTable("api_keys")
    .set((eb) => ({ revoked_at: eb.fn.coalesce("revoked_at", instant(nowUs)) }))
    .where((eb) => (isUuid(idOrSecret) ? eb("id", "=", idOrSecret) : eb("hash", "=", hashKey(idOrSecret))))
    .returningAll()
    .executeTakeFirst();
  if (!row) throw new MeterlineError("notFound", "There is no such key");
  return keyOf(row);
}

/** Hash → scopes, of the keys that are not revoked: all of them, or the one with this hash. */
export async function activeKeys(db: Sql, hash?: string): Promise<Map<string, readonly Scope[]>> {
  const active = builder(db).selectFrom("api_keys").select(["hash", "scopes"]).where("revoked_at", "is", null);
  const rows = await (hash === undefined ? active : active.where("hash", "=", hash)).execute();
  return new Map(rows.map((row) => [row.hash, row.scopes as Scope[]]));
}

/** Hash → id and name, revoked keys included: of all, or of the one with this hash. */
export async function keyNames(db: Sql, hash?: string): Promise<Map<string, Pick<ApiKey, "id" | "name">>> {
  const all = builder(db).selectFrom("api_keys").select(["hash", "id", "name"]);
  const rows = await (hash === undefined ? all : all.where("hash", "=", hash)).execute();
  return new Map(rows.map(({ hash, id, name }) => [hash, { id, name }]));
}

function keyOf({ id, name, prefix, scopes, created_at, revoked_at }: Row<"api_keys">): ApiKey {
  const times = { createdAt: formatInstant(created_at), revokedAt: formatOptionalInstant(revoked_at) };
  return { id, name, prefix, scopes: scopes as Scope[], ...times };
}
