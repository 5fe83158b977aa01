import { setTimeout } from "node:timers/promises";

/** Resolves early, without an error, when the signal aborts. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => undefined);
}

/** The wait before a retry: 50 ms for attempt 0, doubling to 5 s, with jitter. */
export function backoffMs(attempt: number): number {
  return Math.min(5000, 50 * 2 ** attempt) * (0.5 + Math.random() / 2);
}
