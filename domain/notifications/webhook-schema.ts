import { z } from "zod";

export const WEBHOOK_TYPES = ["invoice.finalized", "alert.triggered"] as const;
export type WebhookType = (typeof WEBHOOK_TYPES)[number];

const webhookSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: "must be an http or https URL", abort: true })
    .max(2000)
    .refine((url) => {
      const { username, password } = new URL(url);
      return username === "" && password === "";
    }, "must not hold a user name or password"),
  events: z
    .array(z.enum(WEBHOOK_TYPES))
    .min(1)
    .default([...WEBHOOK_TYPES]),
  secretEnv: z
    .string()
    .regex(/^[A-Z_][A-Z\d_]*$/, "must be the name of an environment variable, in capitals, and not the secret itself")
    .default("METERLINE_WEBHOOK_SECRET")
    .describe("The environment variable that holds the signing secret"),
});

export const webhooksSchema = z
  .array(webhookSchema)
  .max(20)
  .refine((webhooks) => new Set(webhooks.map(({ url }) => url)).size === webhooks.length, "must not repeat a url");

export type Webhook = z.output<typeof webhookSchema>;
