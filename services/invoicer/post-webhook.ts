import { Webhook as Signer } from "standardwebhooks";
import type { Webhook } from "../../domain/notifications/webhook-schema.js";
import { messageOf } from "../../domain/values/error.js";
import { SECOND_US } from "../../domain/values/instant.js";

export interface Message {
  readonly id: string;
  readonly body: string;
}

/** One signed attempt, as Standard Webhooks has it. Returns why it failed, or null. Nothing is ever sent unsigned. */
export async function postWebhook(
  { url, secretEnv }: Webhook,
  { id, body }: Message,
  nowUs: number,
  timeoutMs: number,
): Promise<string | null> {
  const seconds = Math.floor(nowUs / SECOND_US);
  let signature: string;
  try {
    signature = new Signer(process.env[secretEnv] ?? "").sign(id, new Date(seconds * 1000), body);
  } catch {
    // The library's message may quote the secret.
    return `${secretEnv} must hold a secret in base64, with or without the prefix whsec_`;
  }
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const response = await fetch(url, {
      method: "POST",
      redirect: "manual",
      signal,
      headers: {
        "content-type": "application/json",
        "user-agent": "Meterline",
        "webhook-id": id,
        "webhook-timestamp": String(seconds),
        "webhook-signature": signature,
      },
      body,
    });
    await response.body?.cancel();
    return response.ok ? null : `The endpoint answered ${response.status}`;
  } catch (error) {
    return signal.aborted ? `There was no answer in ${timeoutMs} ms` : messageOf((error as Error).cause ?? error);
  }
}
