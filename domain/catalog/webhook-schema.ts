import { z } from "zod";
import type { Problem } from "../documents/index.js";

export const WEBHOOK_TYPES = [
  "invoice.finalized",
  "alert.triggered",
  "wallet.topUpDue",
  "invoice.overdue",
  "wallet.topUpFailed",
] as const;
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
    .describe("The environment variable that holds the signing secrets. Its name starts with METERLINE_WEBHOOK_"),
});

export const webhooksSchema = z
  .array(webhookSchema)
  .max(20)
  .refine((webhooks) => new Set(webhooks.map(({ url }) => url)).size === webhooks.length, "must not repeat a url");

export type Webhook = z.output<typeof webhookSchema>;

const SECRET_PREFIX = "METERLINE_WEBHOOK_";

/** Why this variable may not be read. Whoever writes a catalog must not reach the rest of the server's environment. */
export function secretFault(secretEnv: string): string | undefined {
  if (secretEnv.startsWith(SECRET_PREFIX)) return undefined;
  return `must start with ${SECRET_PREFIX}: rename the variable ${secretEnv}, and apply the catalog with its new name`;
}

/** For a catalog that is to become a version. The schema allows any name, since stored versions must still price. */
export function checkWebhooks(webhooks: readonly Webhook[]): Problem[] {
  return webhooks.flatMap(({ secretEnv }, index) => {
    const message = secretFault(secretEnv);
    return message === undefined ? [] : [{ path: ["webhooks", index, "secretEnv"], message }];
  });
}
