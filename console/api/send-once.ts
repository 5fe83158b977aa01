/** The keys of the requests that are not known to have succeeded. */
const unsettled = new Map<string, string>();

/** `crypto.randomUUID` is missing on plain HTTP. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(10)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Sends an `Idempotency-Key`, and the same one with the same request until that has succeeded. */
export async function sendOnce(sent: Request, options: RequestInit): Promise<Response> {
  const asked = JSON.stringify([sent.url, await sent.clone().text()]);
  const key = sent.headers.get("idempotency-key") ?? unsettled.get(asked) ?? randomId();
  unsettled.set(asked, key);
  sent.headers.set("idempotency-key", key);
  const response = await fetch(sent, options);
  await response.clone().arrayBuffer();
  // A refusal, such as a proxy's, says nothing of an earlier attempt whose answer was lost.
  if (response.ok) unsettled.delete(asked);
  return response;
}
