import { ENFORCEMENT_SOURCE, type UsageEvent } from "../events/index.js";
import type { MeterSpec, Where } from "../metering/index.js";
import { formatDecimal, type Json, lookup, parseDecimal, textOf } from "../values/index.js";
import { type Exact, exact, greatest } from "./exact.js";

export type AuditEvent = Pick<UsageEvent, "type" | "source" | "timeUs" | "quantity" | "properties"> & {
  /** It breaks a tie between two levels. */
  readonly id?: string;
  /** No charge of this cycle took it, or it is from an earlier one. It counts only for the level that it sets. */
  readonly onlyLevel?: boolean;
};

const ONE = exact(1);

export function propertyOf({ properties, quantity, source }: AuditEvent, name: string): Json | undefined {
  const value = lookup(properties, name);
  if (value !== undefined) return value;
  if (name === "quantity" && quantity !== undefined) return formatDecimal(quantity);
  return name === "source" && source !== "" ? source : undefined;
}

function passes(value: Json | undefined, condition: Where[string]): boolean {
  if (typeof condition !== "object" || condition === null || Array.isArray(condition)) {
    return [condition].flat().some((one) => textOf(one) === textOf(value));
  }
  const { exists, not, ...bounds } = condition;
  const number = parseDecimal(value);
  return (
    (exists === undefined || exists === (textOf(value) !== null)) &&
    (not === undefined || !passes(value, not)) &&
    Object.entries(bounds).every(([test, bound]) => {
      return bound === undefined || (number !== undefined && exact(number)[test as keyof typeof bounds](exact(bound)));
    })
  );
}

export function matches(where: Where | undefined, read: (name: string) => Json | undefined): boolean {
  return where === undefined || Object.entries(where).every(([name, condition]) => passes(read(name), condition));
}

const isMissing = (value: Json | undefined): boolean => value === undefined || value === null || value === "";

/** What the event gives the meter's aggregation. Undefined if the meter does not take it. */
export function readEvent(meter: MeterSpec, event: AuditEvent): Exact | "unreadable" | undefined {
  if (meter.event !== event.type || !matches(meter.where, (name) => propertyOf(event, name))) return undefined;
  if (meter.aggregation === "count" || meter.aggregation === "countUnique") return ONE;
  const given = meter.value === undefined ? undefined : propertyOf(event, meter.value);
  const own = meter.value === undefined ? event.quantity : undefined;
  const number = isMissing(given) ? (own ?? meter.default) : parseDecimal(given);
  if (number === undefined) return isMissing(given) && event.source === ENFORCEMENT_SOURCE ? undefined : "unreadable";
  let value = exact(number);
  if (meter.round) {
    const steps = value.div(exact(meter.round.to));
    value = { up: steps.ceil(), down: steps.floor(), nearest: steps.round() }[meter.round.mode].times(
      exact(meter.round.to),
    );
  }
  if (meter.eventMinimum !== undefined) value = greatest(value, exact(meter.eventMinimum));
  const weight = meter.weight === undefined ? undefined : propertyOf(event, meter.weight);
  if (isMissing(weight)) return value;
  const factor = parseDecimal(weight);
  return factor === undefined ? "unreadable" : value.times(exact(factor));
}
