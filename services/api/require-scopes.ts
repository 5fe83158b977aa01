import type { FastifyRequest } from "fastify";
import { MeterlineError } from "../../domain/values/index.js";
import type { Scope } from "../../infra/config/scopes.js";
import { PORTAL_TOKEN_PREFIX, type PortalLink } from "../../store/portal/index.js";
import type { App } from "./app.js";
import type { KeyRing } from "./key-ring.js";
import { PORTAL_ROUTES } from "./portal-routes.js";

declare module "fastify" {
  interface FastifyContextConfig {
    /** What a key needs for this route; `admin` where the route does not say. A `public` route needs no key. */
    scope?: Scope | "public";
  }
  interface FastifyRequest {
    /** Those of the request's key. */
    scopes?: readonly Scope[];
    /** Where the key is a portal link's token, which has no scope. */
    portalLink?: PortalLink;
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

export interface Keys extends Pick<KeyRing, "scopesOf"> {
  /** Give it only to an app that has `guardPortal`. */
  admitToken?(token: string): Promise<PortalLink>;
}

/** The key is checked before the body is read. */
export function requireScopes(app: App, keys: Keys): void {
  app.addHook("onRequest", async (request) => {
    const needed = request.routeOptions.config.scope ?? "admin";
    if (needed === "public") return;
    const secret = secretOf(request);
    if (secret === undefined) throw new MeterlineError("unauthorized", "Send an API key as Authorization: Bearer KEY");
    if (keys.admitToken && secret.startsWith(PORTAL_TOKEN_PREFIX)) {
      request.portalLink = await keys.admitToken(secret);
      if (`${request.method} ${request.routeOptions.url}` in PORTAL_ROUTES || request.is404) return;
      throw new MeterlineError("forbidden", "A portal link cannot do this");
    }
    const held = await keys.scopesOf(secret, needed);
    if (held === undefined) throw new MeterlineError("unauthorized", "The API key is unknown or revoked");
    request.scopes = held;
    if (held.includes("admin") || held.includes(needed) || request.is404) return;
    throw new MeterlineError("forbidden", `This needs a key with the scope ${needed}`);
  });
}
