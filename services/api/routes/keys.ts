import { z } from "zod";
import { SCOPES } from "../../../infra/config/scopes.js";
import { createKey, listKeys, revokeKey } from "../../../store/access/index.js";
import type { Needs } from "../../../store/needs.js";
import { PORTAL_TOKEN_PREFIX, revokeLink } from "../../../store/portal/index.js";
import type { App } from "../app.js";
import { instantText, listOf } from "../schemas.js";

const keySchema = z.object({
  id: z.string(),
  name: z.string(),
  prefix: z.string().describe("The first characters of the secret, to recognize it by"),
  scopes: z.array(z.enum(SCOPES)).readonly(),
  createdAt: instantText,
  revokedAt: instantText.nullable(),
});

export function addKeyRoutes(app: App, { db, clock }: Needs<"clock" | "db">): void {
  app.get(
    "/keys",
    { schema: { summary: "List all the keys, without their secrets", response: { 200: listOf(keySchema) } } },
    async () => ({ data: await listKeys(db), next: null }),
  );

  app.get(
    "/keys/current",
    {
      config: { scope: "read" },
      schema: { summary: "What the request's own key may do", response: { 200: keySchema.pick({ scopes: true }) } },
    },
    async ({ scopes = [] }) => ({ scopes }),
  );

  // It takes no Idempotency-Key, which would store the answer, and the secret with it.
  app.post(
    "/keys",
    {
      schema: {
        summary: "Make a key",
        body: z.strictObject({ name: z.string().default(""), scopes: z.array(z.enum(SCOPES)).min(1) }),
        response: { 201: keySchema.extend({ key: z.string().describe("The secret. It cannot be read again") }) },
      },
    },
    async ({ body }, reply) => {
      const scopes = SCOPES.filter((scope) => body.scopes.includes(scope));
      const made = await createKey(db, body.name, scopes, clock.nowUs());
      return reply.code(201).header("cache-control", "no-store").send(made);
    },
  );

  // In the body, because proxies log addresses.
  app.post(
    "/keys/revoke",
    {
      schema: {
        summary: "Revoke a key",
        body: z.strictObject({
          key: z.string().describe("Its id, or the secret itself, which may be a portal link's token"),
        }),
        response: { 200: keySchema },
      },
    },
    async ({ body }) => {
      if (!body.key.startsWith(PORTAL_TOKEN_PREFIX)) return revokeKey(db, body.key, clock.nowUs());
      const { id, customer, createdAt, revokedAt } = await revokeLink({ db, clock }, body.key);
      return { id, name: `portal:${customer}`, prefix: PORTAL_TOKEN_PREFIX, scopes: [], createdAt, revokedAt };
    },
  );
}
