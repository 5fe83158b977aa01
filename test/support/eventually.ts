import { vi } from "vitest";

/** Repeats a check until it stops throwing, and returns its result. */
export function eventually<Result>(check: () => Promise<Result> | Result) {
  return vi.waitFor(check, { timeout: 30_000, interval: 50 });
}
