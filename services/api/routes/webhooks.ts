import { z } from "zod";
import { WEBHOOK_TYPES } from "../../../domain/catalog/index.js";
import type { Needs } from "../../../store/needs.js";
import { DELIVERY_STATUSES, listDeliveries, retryDelivery } from "../../../store/notifications/index.js";
import type { App } from "../app.js";
import { idParams, instantText, listOf, newestFirst, pageQuery } from "../schemas.js";

const deliverySchema = z
  .object({
    id: z.string().describe("The request's `webhook-id`"),
    type: z.enum(WEBHOOK_TYPES),
    url: z.string(),
    status: z.enum(DELIVERY_STATUSES),
    attempts: z.int(),
    createdAt: instantText,
    lastAttemptAt: instantText.nullable(),
    nextAttemptAt: instantText.nullable(),
    lastError: z.string().nullable(),
    payload: z.unknown().describe("The request's body"),
  })
  .meta({ id: "WebhookDelivery" });

export function addWebhookRoutes(app: App, runtime: Needs<"clock" | "db">): void {
  app.get(
    "/webhooks/deliveries",
    {
      config: { scope: "read" },
      schema: {
        summary: "List webhook deliveries, oldest first",
        querystring: pageQuery.extend({ status: z.enum(DELIVERY_STATUSES).optional(), order: newestFirst }),
        response: { 200: listOf(deliverySchema) },
      },
    },
    ({ query }) => listDeliveries(runtime, query),
  );
  app.post(
    "/webhooks/deliveries/:id/retry",
    { schema: { summary: "Send a webhook again", params: idParams, response: { 202: deliverySchema } } },
    async ({ params }, reply) => reply.code(202).send(await retryDelivery(runtime, params.id)),
  );
}
