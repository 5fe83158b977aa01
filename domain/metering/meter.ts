import { ENFORCEMENT_SOURCE, isMissing, notANumber, Rejection, type UsageEvent } from "../events/index.js";
import {
  type Decimal,
  divideCeiling,
  divideFloor,
  formatDecimal,
  type Json,
  lookup,
  max,
  multiply,
  ONE,
  parseDecimal,
  roundToStep,
  textOf,
} from "../values/index.js";
import type { Aggregation } from "./aggregation.js";
import { compileFilter, type Filter } from "./filter.js";
import { AGGREGATIONS, type MeterSpec } from "./meter-schema.js";

/**
 * How a quantity is shared among the parts of a cycle: by each event's time, by where a value first occurs, by the
 * time that each window spends in them, by the time that a gauge's levels are held in them, or not at all, since a
 * level such as a peak is measured in each part.
 */
export type Sharing = "additive" | "distinct" | "windows" | "held" | "level";

export interface Meter {
  readonly name: string;
  readonly spec: MeterSpec;
  readonly strategy: Aggregation;
  /** The period's quantity is the sum of what each event adds. */
  readonly additive: boolean;
  readonly sharing: Sharing;
  readonly filter: Filter | undefined;
}

/** What one meter reads of one event. */
export interface Reading {
  readonly meter: Meter;
  /** The number as the event has it, or 1 where the aggregation reads none. */
  readonly raw: Decimal;
  /** After rounding and the event minimum. */
  readonly value: Decimal;
  readonly weight: Decimal;
  readonly unique: string | null;
}

export function compileMeter(name: string, spec: MeterSpec): Meter {
  const strategy = AGGREGATIONS[spec.aggregation];
  const additive = strategy.additive && (spec.rollup ?? "sum") === "sum";
  const sharing = additive ? "additive" : sharingOf(spec);
  return { name, spec, strategy, additive, sharing, filter: spec.where && compileFilter(spec.where) };
}

function sharingOf({ aggregation, window, rollup = "sum", unique }: MeterSpec): Sharing {
  if (aggregation === "timeWeighted") return "held";
  if (window === undefined) return unique === undefined ? "level" : "distinct";
  return rollup === "sum" || rollup === "average" ? "windows" : "level";
}

/** A property. The event's own `quantity` and `source` stand in where it has no property of that name. */
export function propertyOf(event: UsageEvent, name: string): Json | undefined {
  const value = lookup(event.properties, name);
  if (value !== undefined) return value;
  if (name === "quantity" && event.quantity !== undefined) return formatDecimal(event.quantity);
  return name === "source" && event.source !== "" ? event.source : undefined;
}

/** Undefined where the meter's filter leaves the event out, or a commit did not measure what the meter reads. */
export function readMeter(meter: Meter, event: UsageEvent): Reading | Rejection | undefined {
  if (meter.filter && !meter.filter((name) => propertyOf(event, name))) return undefined;
  const { spec } = meter;
  if (!meter.strategy.needsNumber) {
    const unique = spec.unique === undefined ? null : textOf(propertyOf(event, spec.unique));
    return { meter, raw: ONE, value: ONE, weight: ONE, unique };
  }
  const raw = (spec.value === undefined ? event.quantity : numberAt(event, spec.value)) ?? spec.default;
  if (raw === undefined) {
    // A rejection would lose work that is done, and a number made up for it would be billed.
    if (event.source === ENFORCEMENT_SOURCE) return undefined;
    const message = `The meter ${meter.name} needs a number in ${spec.value ?? "quantity"}, and the event has none`;
    return new Rejection("missingNumber", message);
  }
  if (raw instanceof Rejection) return raw;
  const weight = (spec.weight === undefined ? undefined : numberAt(event, spec.weight)) ?? ONE;
  if (weight instanceof Rejection) return weight;
  return { meter, raw, value: adjustValue(spec, raw), weight, unique: null };
}

function numberAt(event: UsageEvent, name: string): Decimal | Rejection | undefined {
  const value = propertyOf(event, name);
  return isMissing(value) ? undefined : (parseDecimal(value) ?? notANumber(name, value));
}

/** Applies the meter's rounding, then its event minimum. */
function adjustValue({ round, eventMinimum }: MeterSpec, raw: Decimal): Decimal {
  let value = raw;
  if (round?.mode === "up") value = divideCeiling(raw, round.to) * round.to;
  if (round?.mode === "down") value = divideFloor(raw, round.to) * round.to;
  if (round?.mode === "nearest") value = roundToStep(raw, round.to);
  return eventMinimum === undefined ? value : max(value, eventMinimum);
}

/** Applies the meter's multiplier. */
export function scale({ multiplier }: MeterSpec, quantity: Decimal): Decimal {
  return multiplier === undefined ? quantity : multiply(quantity, multiplier);
}
