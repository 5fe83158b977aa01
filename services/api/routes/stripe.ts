import { randomUUID } from "node:crypto";
import { z } from "zod";
import { parseEvent } from "../../../domain/events/parse-event.js";
import { MeterlineError } from "../../../domain/values/error.js";
import { SECOND_US } from "../../../domain/values/instant.js";
import type { Runtime } from "../../../store/runtime.js";
import type { App } from "../app.js";
import { INTAKE_ROUTE, type Intake, invalidEvents } from "../intake.js";
import { reportedProblem, sendProblem } from "../problems.js";

const formSchema = z.looseObject({
  event_name: z.string(),
  identifier: z.string().optional(),
  timestamp: z.int().optional(),
  "payload[stripe_customer_id]": z.string().describe("The customer"),
  "payload[value]": z.string().optional().describe("The quantity, and the property `value`"),
});

const meterEventSchema = z.object({
  object: z.literal("billing.meter_event"),
  created: z.int(),
  event_name: z.string(),
  identifier: z.string(),
  livemode: z.boolean(),
  payload: z.record(z.string(), z.string()),
  timestamp: z.int(),
});

export function addStripeRoutes(app: App, { clock, environment }: Runtime, take: Intake): void {
  app.post(
    "/v1/billing/meter_events",
    {
      ...INTAKE_ROUTE,
      config: { scope: "ingest", body: "text" },
      schema: {
        summary: "Send an event as to Stripe",
        consumes: ["application/x-www-form-urlencoded"],
        body: formSchema,
        response: { 200: meterEventSchema },
      },
      // Stripe's client takes any answer without an `error` member for a success, whatever its status.
      errorHandler(error, request, reply): void {
        const problem = reportedProblem(error, request);
        const type = problem.status < 500 ? "invalid_request_error" : "api_error";
        sendProblem(reply, { ...problem, error: { type, code: problem.code, message: problem.detail } });
      },
    },
    async (request) => {
      const form = new URLSearchParams(request.sentBody as string);
      const missing = ["event_name", "payload[stripe_customer_id]"].find((field) => !form.get(field));
      if (missing) throw new MeterlineError("invalidEvents", `${missing} is required`);
      const payload = payloadOf(form);
      const { stripe_customer_id: customer, ...properties } = payload;
      // The client's own retries share an Idempotency-Key, so an event without an identifier still counts once.
      const id = form.get("identifier") || request.headers["idempotency-key"] || randomUUID();
      const [type, time] = [form.get("event_name"), form.get("timestamp")];
      const taken = await take([{ id, customer, type, time, quantity: payload.value, properties }], parseEvent);
      const [event] = taken.events;
      if (!event) throw new MeterlineError("invalidEvents", invalidEvents(taken).detail);
      return {
        object: "billing.meter_event" as const,
        created: Math.floor(clock.nowUs() / SECOND_US),
        event_name: event.type,
        identifier: event.id,
        livemode: environment.key === "live",
        payload,
        timestamp: Math.floor(event.timeUs / SECOND_US),
      };
    },
  );
}

function payloadOf(form: URLSearchParams): Record<string, string> {
  const entries = [...form].filter(([name]) => name.startsWith("payload[") && name.endsWith("]"));
  return Object.fromEntries(entries.map(([name, value]) => [name.slice("payload[".length, -1), value]));
}
