import { type Gauge, LastLevels, type Level, levelsOf, type OpeningPass } from "../../../domain/billing/index.js";
import type { Span } from "./event-store.js";
import type { Recorder } from "./recorder.js";
import { Series } from "./series.js";

/** The levels that the customer's events before this time leave. */
export function earlierLevels(recorder: Recorder, customer: string, gauge: Gauge, toUs: number): OpeningPass {
  return async (visit) => {
    const last = new LastLevels();
    await eachLevel(recorder, customer, gauge, toUs, (level) => last.set(level));
    for (const level of last.held()) visit(level);
  };
}

/** Σ level × microseconds over the span. */
export async function heldOver(recorder: Recorder, customer: string, gauge: Gauge, span: Span): Promise<bigint> {
  const last = new LastLevels();
  let held = 0n;
  await eachLevel(recorder, customer, gauge, span.toUs, (level) => {
    const rise = level.value - (last.set(level)?.value ?? 0n);
    held += rise * BigInt(span.toUs - Math.max(level.event.timeUs, span.fromUs));
  });
  return held;
}

/** In order of time, from the customer's first. */
function eachLevel(
  recorder: Recorder,
  customer: string,
  gauge: Gauge,
  toUs: number,
  visit: (level: Level) => void,
): Promise<void> {
  const gauges = new Map([[gauge.meter.spec.event, [gauge]]]);
  return recorder.visit(customer, new Series(gauge.meter), { fromUs: 0, toUs }, (event) => {
    for (const level of levelsOf(gauges, event)) visit(level);
  });
}
