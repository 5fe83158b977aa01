import { Temporal } from "temporal-polyfill";
import { z } from "zod";
import { nameSchema } from "../../../domain/documents/index.js";
import { SECOND_US } from "../../../domain/values/index.js";
import type { Needs } from "../../../store/needs.js";
import { createLink, listLinks, revokeLink } from "../../../store/portal/index.js";
import type { App } from "../app.js";
import { idParams, instantText, listOf, pageQuery } from "../schemas.js";

const MAX_SECONDS = 366 * 86_400;

function secondsOf(given: string | number): number {
  if (typeof given === "number" || /^\d+$/.test(given)) return Number(given);
  try {
    return Temporal.Duration.from(given).total({ unit: "seconds", relativeTo: "2001-01-01" });
  } catch {
    return Number.NaN;
  }
}

const requestSchema = z.strictObject({
  expiresIn: z
    .union([z.string(), z.number()])
    .refine(
      (given) => secondsOf(given) >= 1 && secondsOf(given) <= MAX_SECONDS,
      "must be from a second to a year, as a number of seconds or an ISO 8601 duration such as PT1H",
    )
    .default("PT1H")
    .describe("Seconds, or an ISO 8601 duration. At most a year"),
  dimensions: z
    .array(nameSchema)
    .max(20)
    .default([])
    .describe("The event properties that it shows, besides those by which the customer's charges are grouped"),
});

const linkSchema = z.object({
  id: z.string(),
  customer: z.string(),
  status: z.enum(["active", "expired", "revoked"]),
  dimensions: z.array(z.string()).readonly(),
  createdAt: instantText,
  expiresAt: instantText,
  revokedAt: instantText.nullable(),
});
const newLinkSchema = linkSchema.extend({
  url: z.string().describe("The portal's page, with the token in its fragment"),
  token: z.string().describe("A bearer key. It cannot be read again"),
});

export function addPortalLinkRoutes(app: App, runtime: Needs<"clock" | "config" | "db">): void {
  const links = "/customers/:id/portal-links";
  // It takes no Idempotency-Key, which would store the answer, and the token with it.
  app.post(
    links,
    {
      schema: {
        summary: "Make a link to a customer's portal",
        params: idParams,
        body: requestSchema,
        response: { 201: newLinkSchema },
      },
    },
    async ({ params, body, protocol, host }, reply) => {
      const lifeUs = Math.round(secondsOf(body.expiresIn)) * SECOND_US;
      const link = await createLink(runtime, params.id, lifeUs, body.dimensions);
      // A browser sends a fragment to no server, so it is in no log and no Referer.
      const fragment = new URLSearchParams({ customer: link.customer, token: link.token });
      const url = `${runtime.config.publicUrl ?? `${protocol}://${host}`}/portal#/?${fragment}`;
      return reply
        .code(201)
        .header("cache-control", "no-store")
        .send({ ...link, url });
    },
  );
  app.get(
    links,
    {
      config: { scope: "read" },
      schema: {
        summary: "List a customer's portal links, newest first and without their tokens",
        params: idParams,
        querystring: pageQuery,
        response: { 200: listOf(linkSchema) },
      },
    },
    ({ params, query }) => listLinks(runtime, params.id, query),
  );
  app.post(
    `${links}/:link/revoke`,
    {
      schema: {
        summary: "Revoke a portal link",
        params: idParams.extend({ link: z.uuid() }),
        response: { 200: linkSchema },
      },
    },
    ({ params }) => revokeLink(runtime, params.link.toLowerCase(), params.id),
  );
}
