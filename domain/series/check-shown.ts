import type { Terms } from "../billing/index.js";
import { excerpt } from "../events/index.js";
import { grouped, MeterlineError } from "../values/index.js";

/**
 * Refuses to divide a meter's usage by a property that its charges are grouped by neither in that usage's cycle nor in
 * the current one. An event's other properties may be the operator's own, such as what a provider charged.
 */
export function checkShown(
  names: readonly string[],
  wanted: string | undefined,
  current: readonly Terms[],
  cycles: readonly Terms[],
): void {
  for (const terms of [...current, ...cycles]) {
    const byMeter = grouped(
      [terms, ...current].flatMap(({ runs }) => [...runs.values()].flat()),
      ({ meter }) => meter?.name,
    );
    for (const [meter, runs] of byMeter) {
      if (meter === undefined || meter !== (wanted ?? meter)) continue;
      const hidden = names.find((name) => !runs.some(({ groupBy }) => groupBy.includes(name)));
      if (hidden === undefined) continue;
      throw new MeterlineError("forbidden", `This link does not show the property ${excerpt(hidden)} of ${meter}`);
    }
  }
}
