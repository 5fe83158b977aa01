import type { Terms } from "../billing/index.js";
import { excerpt } from "../events/index.js";
import { MeterlineError } from "../values/index.js";

/**
 * Refuses to divide a meter's usage by a property that its charges are grouped by neither in that usage's cycle nor in
 * the current ones. An event's other properties may be the operator's own, such as what a provider charged.
 */
export function checkShown(
  names: readonly string[],
  wanted: string | undefined,
  current: readonly Terms[],
  cycles: readonly Terms[],
): void {
  const shownNow = shownIn(current);
  for (const shown of [shownNow, ...cycles.map((terms) => shownIn([terms]))]) {
    for (const [meter, own] of shown) {
      if (meter !== (wanted ?? meter)) continue;
      const hidden = names.find((name) => !own.has(name) && !shownNow.get(meter)?.has(name));
      if (hidden === undefined) continue;
      throw new MeterlineError("forbidden", `This link does not show the property ${excerpt(hidden)} of ${meter}`);
    }
  }
}

/** By meter, the properties that invoices show. */
function shownIn(cycles: readonly Terms[]): Map<string, Set<string>> {
  const shown = new Map<string, Set<string>>();
  for (const { meter, groupBy } of cycles.flatMap(({ runs }) => [...runs.values()].flat())) {
    if (meter !== undefined) shown.set(meter.name, new Set([...(shown.get(meter.name) ?? []), ...groupBy]));
  }
  return shown;
}
