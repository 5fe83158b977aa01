import type { FastifyRequest } from "fastify";
import { hashKey, keyNames } from "../../store/access/index.js";
import type { Actor } from "../../store/acts/index.js";
import type { Needs } from "../../store/needs.js";
import { secretOf } from "./require-scopes.js";
import { expiryOf, isSignedBy } from "./session-token.js";

/** Who made a request that has been let in. A session acts as the key that made it. */
export async function callerOf({ db }: Needs<"db">, request: FastifyRequest): Promise<Actor> {
  const { portalLink } = request;
  if (portalLink) return { actor: `portal:${portalLink.customer}`, keyId: portalLink.id };
  // The one route that changes something and takes no key checks Stripe's signature.
  if (request.routeOptions.config.scope === "public") return { actor: "Stripe", keyId: null };
  const secret = secretOf(request) as string;
  const [, key] =
    expiryOf(secret) === undefined
      ? ([...(await keyNames(db, hashKey(secret)))][0] ?? [])
      : ([...(await keyNames(db))].find(([hash]) => isSignedBy(secret, hash)) ?? []);
  return key ? { actor: key.name || `key:${key.id}`, keyId: key.id } : { actor: "METERLINE_API_KEY", keyId: null };
}
