import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import fastifyStatic from "@fastify/static";
import { z } from "zod";
import type { App } from "../app.js";

const CONSOLE_DIR = fileURLToPath(new URL("../../../console/", import.meta.url));

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'";

const HEADERS = {
  "content-security-policy": `${POLICY}; frame-ancestors 'none'`,
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
};

/** Any site may frame the portal, since it shows nothing without a token that the site gives it. */
const PORTAL_HEADERS = { ...HEADERS, "content-security-policy": POLICY };

/** The files hold no data, so they need no key. A checkout that has not been built has none. */
export async function addConsoleRoutes(app: App): Promise<void> {
  if (!existsSync(CONSOLE_DIR)) return;
  await app.register(fastifyStatic, { root: CONSOLE_DIR, serve: false });
  const config = { scope: "public" } as const;

  app.get("/", { config, schema: { hide: true } }, (_request, reply) => reply.headers(HEADERS).sendFile("index.html"));

  // The page's own addresses are relative.
  app.get("/portal", { config, schema: { hide: true } }, ({ url }, reply) =>
    url.startsWith("/portal/") ? reply.redirect("../portal") : reply.headers(PORTAL_HEADERS).sendFile("portal.html"),
  );

  // An asset's name holds a hash of its content.
  app.get(
    "/assets/:file",
    { config, schema: { hide: true, params: z.object({ file: z.string().regex(/^[\w-]{1,100}\.\w{1,10}$/) }) } },
    ({ params }, reply) => reply.headers(HEADERS).sendFile(`assets/${params.file}`, { maxAge: "1y", immutable: true }),
  );
}
