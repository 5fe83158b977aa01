import type { Where } from "../../domain/metering/filter.js";
import type { AggregationName, MeterSpec } from "../../domain/metering/meter-schema.js";
import { type Decimal, formatDecimal } from "../../domain/values/decimal.js";
import { type Json, textOf } from "../../domain/values/json.js";
import type { Parameters } from "./parameters.js";

// The rules of domain/metering, written a second time and in SQL, so that a fault in either shows as a difference.

const COMPARISONS = { gt: ">", gte: ">=", lt: "<", lte: "<=" } as const;

/** Over the columns `value`, `weight` and `distinct_text` of the events of one window. */
export const AGGREGATES: Readonly<Record<AggregationName, string>> = {
  sum: "sum(value)",
  sumWithMultiplier: "sum(value)",
  count: "count(*)::numeric",
  max: "max(value)",
  min: "min(value)",
  average: "divide_half_even(sum(value), count(*))",
  latest: `(max(array[extract(epoch from event_time), extract(epoch from arrived_at), partition, "offset", value]))[5]`,
  countUnique: `count(distinct distinct_text collate "C")::numeric`,
  weightedSum: "divide_half_even(sum(value * weight), 1)",
};

export function numberSql(params: Parameters, value: Decimal): string {
  return params.add(formatDecimal(value), "numeric");
}

/** A property of the event `e`, as jsonb. A JSON null is a value, so it hides a dotted path and the event's own field. */
export function propertySql(params: Parameters, name: string): string {
  const member = (key: string): string => ` -> ${params.add(key, "text")}`;
  const places = [`e.properties${member(name)}`];
  if (name.includes(".")) places.push(`e.properties${name.split(".").map(member).join("")}`);
  if (name === "quantity") places.push("to_jsonb(e.quantity)");
  if (name === "source") places.push("to_jsonb(nullif(e.source, ''))");
  return `coalesce(${places})`;
}

/** `read` gives a value by its name, as jsonb. */
export function filterSql(params: Parameters, where: Where, read: (name: string) => string): string {
  function oneOf(value: string, expected: Json): string {
    const texts = [expected].flat().map(textOf);
    // Unlike `= any`, this finds a null.
    return `(array_position(${params.add(texts, "text[]")}, text_of(${value})) is not null)`;
  }
  const tests = ["true"];
  for (const [name, condition] of Object.entries(where)) {
    const value = read(name);
    if (typeof condition !== "object" || condition === null || Array.isArray(condition)) {
      tests.push(oneOf(value, condition));
      continue;
    }
    for (const [key, operator] of Object.entries(COMPARISONS)) {
      const bound = condition[key as keyof typeof COMPARISONS];
      if (bound !== undefined) tests.push(`number_of(${value}) ${operator} ${numberSql(params, bound)}`);
    }
    if (condition.exists !== undefined) tests.push(`(text_of(${value}) is not null) = ${condition.exists}`);
    if (condition.not !== undefined) tests.push(`not ${oneOf(value, condition.not)}`);
  }
  return tests.join(" and ");
}

/** Applies the meter's rounding, then its event minimum. `mod` is exact, and has the sign of what is divided. */
export function adjustedSql(params: Parameters, { round, eventMinimum }: MeterSpec, raw: string): string {
  let value = raw;
  if (round) {
    const step = numberSql(params, round.to);
    const rest = `mod(${raw}, ${step})`;
    const away = { up: `${rest} > 0`, down: `${rest} < 0`, nearest: `abs(${rest}) * 2 >= ${step}` }[round.mode];
    value = `${raw} - ${rest} + case when ${away} then sign(${raw}) * ${step} else 0 end`;
  }
  return eventMinimum === undefined ? value : `greatest(${value}, ${numberSql(params, eventMinimum)})`;
}

/** Combines the `quantity` of the windows that have events. The period has `windows` in all, and the rest count as 0. */
export function rollupSql(params: Parameters, { rollup = "sum", percentile }: MeterSpec): string {
  if (rollup === "sum") return "sum(quantity)";
  if (rollup === "average") return "divide_half_even(sum(quantity), windows)";
  const percent = percentile === undefined ? "100" : numberSql(params, percentile);
  const rank = `greatest(1, ceil(${percent} * windows * 0.01))::int`;
  const [negatives, empty] = ["count(*) filter (where quantity < 0)", "(windows - count(*))::int"];
  const ranked = "(array_agg(quantity order by quantity))";
  return `case when ${rank} <= ${negatives} then ${ranked}[${rank}]
               when ${rank} <= ${negatives} + ${empty} then 0 else ${ranked}[${rank} - ${empty}] end`;
}
