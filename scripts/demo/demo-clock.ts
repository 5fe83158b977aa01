import { type Clock, systemClock } from "../../infra/clock.js";

/** It can stand in the past, so that the demo's invoices are issued, paid and overdue on their own dates. */
export class DemoClock implements Clock {
  #behindUs = 0;
  readonly sleep: Clock["sleep"] = systemClock.sleep;
  readonly nowUs = (): number => systemClock.nowUs() - this.#behindUs;

  /** It runs on from there, and never gets ahead of the real time. */
  set(timeMs: number): void {
    this.#behindUs = Math.max(systemClock.nowUs() - timeMs * 1000, 0);
  }
}

/** The start of a UTC month, counted from the present one. */
export function monthStartMs(later: number): number {
  const now = new Date();
  return Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + later);
}
