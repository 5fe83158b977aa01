import type { FastifyRequest } from "fastify";
import { MeterlineError } from "../../domain/values/index.js";
import type { Scope } from "../../infra/config/scopes.js";
import type { App } from "./app.js";
import type { KeyRing } from "./key-ring.js";

declare module "fastify" {
  interface FastifyContextConfig {
    /** What a key needs for this route; `admin` where the route does not say. A `public` route needs no key. */
    scope?: Scope | "public";
  }
  interface FastifyRequest {
    /** Those of the request's key. */
    scopes?: readonly Scope[];
  }
}

/**
 * Stripe's routes also take the key as the user name of Basic authentication. No others do, since a browser repeats
 * such credentials by itself, for any site that asks.
 */
export function secretOf({ headers, routeOptions }: FastifyRequest): string | undefined {
  const basic = /^Basic +(.+)$/i.exec(headers.authorization ?? "")?.[1];
  if (basic !== undefined && /^\/v[12]\/billing\//.test(routeOptions.url ?? "")) {
    return Buffer.from(basic, "base64")
      .toString()
      .replace(/:[^:]*$/, "");
  }
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
}

/** The key is checked before the body is read. */
export function requireScopes(app: App, keys: Pick<KeyRing, "scopesOf">): void {
  app.addHook("onRequest", async (request) => {
    const needed = request.routeOptions.config.scope ?? "admin";
    if (needed === "public") return;
    const secret = secretOf(request);
    if (secret === undefined) throw new MeterlineError("unauthorized", "Send an API key as Authorization: Bearer KEY");
    const held = await keys.scopesOf(secret, needed);
    if (held === undefined) throw new MeterlineError("unauthorized", "The API key is unknown or revoked");
    request.scopes = held;
    if (held.includes("admin") || held.includes(needed) || request.is404) return;
    throw new MeterlineError("forbidden", `This needs a key with the scope ${needed}`);
  });
}
