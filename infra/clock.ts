import { sleep } from "./retry.js";

/** Services take time from here, so that tests and the simulation can set it. */
export interface Clock {
  nowUs(): number;
  /** Resolves early when the signal aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const systemClock: Clock = { nowUs: () => Date.now() * 1000, sleep };
