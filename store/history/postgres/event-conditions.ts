import { formatInstant } from "../../../domain/values/index.js";
import type { EventFilter } from "../events.js";
import type { Parameters } from "./parameters.js";

const EQUAL = { customer: "text", id: "text", type: "text", source: "text", status: "text", reason: "text" } as const;
const PLACE = { partition: "smallint", offset: "bigint" } as const;

/**
 * The rows of a view of events that have one of the ids in an array, by way of their index. Left to choose, the planner
 * takes every customer for a small one, and reads all of that one's events.
 */
export function withIds(view: string, ids: string): string {
  return `(select * from ${view} where id = any(${ids})
    and id_bucket(id) = any(array(select id_bucket(given) from unnest(${ids}) given)) offset 0)`;
}

/** The filter, as conditions on `usage_events`. */
export function eventConditions(params: Parameters, filter: EventFilter): string[] {
  const { fromUs, toUs, where = {} } = filter;
  const conditions = Object.entries({ ...EQUAL, ...PLACE }).flatMap(([column, type]) => {
    const value = filter[column as keyof typeof EQUAL | keyof typeof PLACE];
    return value === undefined ? [] : `"${column}" = ${params.add(value, type)}`;
  });
  if (fromUs !== undefined) conditions.push(`event_time >= ${params.add(formatInstant(fromUs), "timestamptz")}`);
  if (toUs !== undefined) conditions.push(`event_time < ${params.add(formatInstant(toUs), "timestamptz")}`);
  for (const [name, values] of Object.entries(where))
    conditions.push(`text_of(${propertyOf(params, name)}) = any(${params.add(values, "text[]")})`);
  return conditions;
}

/** As the domain's `propertyOf`. A record that is no event has no properties, and so none that stand in. */
function propertyOf(params: Parameters, name: string): string {
  const at = (steps: readonly string[]): string =>
    ["properties", ...steps.map((step) => params.add(step, "text"))].join(" -> ");
  const places = [at([name])];
  if (name.includes(".")) places.push(at(name.split(".")));
  if (name === "quantity") places.push("to_jsonb(quantity)");
  if (name === "source") places.push("case when properties is not null then to_jsonb(nullif(source, '')) end");
  return `coalesce(${places})`;
}
