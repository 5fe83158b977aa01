import { Temporal } from "temporal-polyfill";
import type { ServicePeriod } from "./calendar.js";
import { type Exact, exact, greatest, least, numberOf, sum, to18, ZERO } from "./exact.js";
import type { MeterDocument, Where } from "./inputs.js";

export type Properties = Record<string, unknown>;

/** What one meter takes from one event. */
export interface Reading {
  time: bigint;
  value: Exact;
  weight: Exact;
  properties: Properties;
}

export const isAdditive = (meter: MeterDocument): boolean =>
  ["sum", "count", "sumWithMultiplier", "weightedSum"].includes(meter.aggregation) &&
  (meter.window === undefined || (meter.rollup ?? "sum") === "sum");

/** Equal values have equal labels: 2 and "2", but not "007" and "7". */
export function label(value: unknown): string | null {
  if (value === undefined || value === null) return null;
  if (typeof value === "number") return exact(value).toFixed();
  return typeof value === "string" ? value : JSON.stringify(value);
}

function passes(value: unknown, condition: unknown): boolean {
  if (Array.isArray(condition)) return condition.some((one) => label(one) === label(value));
  if (typeof condition !== "object" || condition === null) return label(condition) === label(value);
  return Object.entries(condition).every(([operator, operand]) => {
    if (operator === "exists") return (label(value) !== null) === operand;
    if (operator === "not") return label(value) === null || !passes(value, operand);
    return numberOf(value)?.[operator as "gt" | "gte" | "lt" | "lte"](operand) ?? false;
  });
}

export const matches = (where: Where | undefined, properties: Properties): boolean =>
  Object.entries(where ?? {}).every(([name, condition]) => passes(properties[name], condition));

/** Undefined when the meter needs a number that the event does not have. */
export function read(
  meter: MeterDocument,
  time: bigint,
  quantity: unknown,
  properties: Properties,
): Reading | undefined {
  if (meter.aggregation.startsWith("count")) return { time, value: exact(1), weight: exact(1), properties };
  let value = numberOf((meter.value === undefined ? quantity : properties[meter.value]) ?? meter.default);
  const weight = numberOf(meter.weight === undefined ? 1 : (properties[meter.weight] ?? 1));
  if (!value || !weight) return undefined;
  if (meter.round) {
    const steps = value.div(meter.round.to);
    const whole = { up: steps.ceil(), down: steps.floor(), nearest: steps.round() }[meter.round.mode] as Exact;
    value = whole.times(meter.round.to);
  }
  if (meter.eventMinimum !== undefined) value = greatest(value, exact(meter.eventMinimum));
  return { time, value, weight, properties };
}

function aggregate(meter: MeterDocument, readings: Reading[]): Exact {
  if (readings.length === 0) return ZERO;
  const values = readings.map(({ value }) => value);
  switch (meter.aggregation) {
    case "sum":
    case "count":
    case "sumWithMultiplier":
      return sum(values);
    case "weightedSum":
      return to18(sum(readings.map(({ value, weight }) => value.times(weight))));
    case "max":
      return values.reduce(greatest);
    case "min":
      return values.reduce(least);
    case "average":
      return to18(sum(values).div(values.length));
    case "latest":
      return readings.reduce((latest, next) => (next.time >= latest.time ? next : latest)).value;
    case "countUnique": {
      const labels = readings.map(({ properties }) => label(properties[meter.unique as string]));
      return exact(new Set(labels.filter((one) => one !== null)).size);
    }
    default:
      throw new Error(`unknown aggregation ${meter.aggregation}`);
  }
}

function windowStarts(window: string, period: ServicePeriod): bigint[] {
  const first = new Temporal.ZonedDateTime(period.start * 1000n, period.subscription?.timezone ?? "UTC");
  const starts: bigint[] = [];
  for (let start = period.start; start < period.end; ) {
    starts.push(start);
    start = window === "hour" ? start + 3_600_000_000n : first.add({ days: starts.length }).epochNanoseconds / 1000n;
  }
  return starts;
}

function rollUp(meter: MeterDocument, readings: Reading[], period: ServicePeriod): Exact {
  const starts = windowStarts(meter.window as string, period);
  const windows = starts.map((): Reading[] => []);
  for (const reading of readings) windows[starts.findLastIndex((start) => start <= reading.time)].push(reading);
  const values = windows.map((inside) => aggregate(meter, inside));
  switch (meter.rollup ?? "sum") {
    case "sum":
      return sum(values);
    case "max":
      return values.reduce(greatest);
    case "average":
      return to18(sum(values).div(values.length));
    default: {
      const rank = exact(meter.percentile ?? 100)
        .times(values.length)
        .div(100)
        .ceil()
        .toNumber();
      return values.sort((a, b) => a.cmp(b))[Math.max(rank, 1) - 1];
    }
  }
}

/** The period's quantity. `readings` are in arrival order. */
export function measure(meter: MeterDocument, readings: Reading[], period: ServicePeriod): Exact {
  const quantity = meter.window ? rollUp(meter, readings, period) : aggregate(meter, readings);
  return to18(quantity.times(meter.multiplier ?? 1));
}
