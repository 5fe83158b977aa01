import type { Period } from "../../domain/accounts/period.js";
import { formatInstant } from "../../domain/values/instant.js";
import type { Parameters } from "./parameters.js";

/**
 * A `select` with a row a customer: the `starts` and `ends` of its periods in order, and their `places` in `periods`,
 * from 1. `width_bucket` then finds an event's period by bisection, however many the customer has.
 */
export function periodSpans(params: Parameters, periods: readonly Period[]): string {
  const column = (type: string, cell: (period: Period) => string): string => params.add(periods.map(cell), `${type}[]`);
  return `select customer collate "C" as customer, array_agg(start_at order by start_at) as starts,
            array_agg(end_at order by start_at) as ends, array_agg(place order by start_at) as places
          from unnest(${column("text", (period) => period.account.customer)},
                      ${column("timestamptz", (period) => formatInstant(period.startUs))},
                      ${column("timestamptz", (period) => formatInstant(period.endUs))})
            with ordinality as given(customer, start_at, end_at, place)
          group by 1`;
}

/** The least window that holds the periods. */
export function extentOf(periods: readonly Period[]): { from?: number; to?: number } {
  if (periods.length === 0) return {};
  return {
    from: periods.reduce((earliest, { startUs }) => Math.min(earliest, startUs), Infinity),
    to: periods.reduce((latest, { endUs }) => Math.max(latest, endUs), 0),
  };
}
