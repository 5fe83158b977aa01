import type { CatalogHistory } from "../../domain/catalog/index.js";
import { END_OF_TIME_US, type ReplayJob, type Span, selectsByEvent } from "../../domain/replay/index.js";
import type { Sql } from "../../infra/db/database.js";
import { type EventTimes, historyIn } from "../../store/history/index.js";

export interface AskedSpan {
  readonly customer: string;
  readonly span: Span;
}

/**
 * The times that the request names, before they are widened to whole periods. `edgesOf` gives the times at which a
 * customer's periods may begin or end.
 */
export async function askedSpans(
  tx: Sql,
  { request, voidScope }: ReplayJob,
  customers: readonly string[],
  catalogs: CatalogHistory,
  edgesOf: (customer: string) => readonly number[],
): Promise<readonly AskedSpan[]> {
  if (request.voidFilter) return voidScope?.spans ?? [];
  if (!selectsByEvent(request)) {
    const span: Span = [request.fromUs ?? 0, request.toUs ?? END_OF_TIME_US];
    return customers.map((customer) => ({ customer, span }));
  }
  const { events } = historyIn(tx);
  if (request.voids) {
    const wanted = new Set(customers);
    const found = await events.withIdentities(request.voids.filter(({ customer }) => wanted.has(customer)));
    return found.map(({ customer, timeUs }) => ({ customer, span: [timeUs, timeUs + 1] }));
  }
  const plans = catalogs.versions.flatMap(({ catalog }) => [...catalog.plans.values()]);
  const unit = plans.some(({ spec }) => spec.period === "hour") ? "hour" : "day";
  const edges = new Map(customers.map((customer) => [customer, [...new Set(edgesOf(customer))].sort((a, b) => a - b)]));
  const exact: EventTimes[] = [];
  for (const times of await events.times(customers, request, unit)) {
    const { customer, firstUs, lastUs } = times;
    const inner = edges.get(customer)?.filter((us) => us > firstUs && us <= lastUs) ?? [];
    if (inner.length < 2) {
      exact.push(times);
      continue;
    }
    // A whole period lies between the first event and the last, and may have none.
    let fromUs = firstUs;
    for (const toUs of [...inner, lastUs + 1]) {
      exact.push(...(await events.times([customer], { ...request, fromUs, toUs }, unit)));
      fromUs = toUs;
    }
  }
  return exact.map(({ customer, firstUs, lastUs }) => ({ customer, span: [firstUs, lastUs + 1] }));
}
