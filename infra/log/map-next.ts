import type { LogBatch, NextBatch } from "./log.js";

/** For a wrapper of a consumer: gives each further batch what it gives the first. */
export function mapNext(
  next: NextBatch | undefined,
  change: (batch: LogBatch) => LogBatch | Promise<LogBatch>,
): NextBatch {
  return async () => {
    const batch = await next?.();
    return batch && change(batch);
  };
}
