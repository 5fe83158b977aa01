import { groupKeyOf, NO_GROUP } from "../../../domain/billing/index.js";
import type { Charge } from "../../../domain/catalog/index.js";
import { identityKey, Rejection, type UsageEvent } from "../../../domain/events/index.js";
import { type Meter, propertyOf, type Reading, readMeter, scale } from "../../../domain/metering/index.js";
import { type Decimal, digest, ONE, textOf } from "../../../domain/values/index.js";
import type { Cell, SeriesRow } from "./event-store.js";

/** Raise it when a row's meaning changes: the rows are then read anew from the events. */
const ROW_FORMAT = 1;
/** A rounded value is below 2 × 10^20, so with this added it is positive and has at most 40 digits. */
const BIAS = 10n ** 39n;
const VALUE_DIGITS = 40;
const INTEGER_DIGITS = 16;

/** One way of reading events. Its rows are stored under its definition, so a changed meter never meets old rows. */
export class Series {
  readonly definition: string;
  readonly #groupBy: readonly string[];
  /** The charge, if it prices events one by one. */
  readonly #perEvent: Charge | undefined;

  constructor(
    readonly meter: Meter,
    charge?: Charge,
  ) {
    this.#groupBy = charge?.groupBy ?? [];
    this.#perEvent = charge?.pricesEvents ? charge : undefined;
    // Stored rows are found by this digest, so the list keeps its length.
    const parts = [meter.spec, this.#groupBy, this.#perEvent?.pricesText, null];
    this.definition = digest(
      ROW_FORMAT,
      JSON.stringify(parts, (_, part) => (typeof part === "bigint" ? String(part) : part)),
    );
  }

  keyFor(customer: string): string {
    return digest(this.definition, customer);
  }

  rowOf(event: UsageEvent, position: number): SeriesRow | Rejection {
    const reading = readMeter(this.meter, event);
    if (reading instanceof Rejection) return reading;
    const place = { series: this.keyFor(event.customer), timeUs: event.timeUs, position, identity: identityKey(event) };
    if (reading === undefined) return { ...place, group: null, value: 0n, product: 0n, mark: null };

    const { value, weight } = reading;
    const names = this.#groupBy;
    const group =
      names.length === 0 ? NO_GROUP : Object.fromEntries(names.map((name) => [name, textOf(propertyOf(event, name))]));
    const price = this.#perEvent?.pricesFor(group, groupKeyOf(group))[0]?.price;
    const weighted = this.meter.spec.weight === undefined ? 0n : value * weight;
    const product = price?.ofEvent?.(scale(this.meter.spec, value)) ?? weighted;
    return { ...place, group: JSON.stringify(group), value, product, mark: markOf(reading, event.timeUs, position) };
  }

  /** What the meter's aggregation would hold after the cell's events. */
  accumulated({ value, product, greatestMark, distinctMarks }: Cell): bigint {
    switch (this.meter.spec.aggregation) {
      case "sum":
      case "sumWithMultiplier":
      case "count":
      case "average":
        return value;
      case "weightedSum":
        return product;
      case "countUnique":
        return BigInt(distinctMarks) * ONE;
      case "max":
      case "latest":
        return valueIn(greatestMark as string);
      case "min":
        return -valueIn(greatestMark as string);
      case "timeWeighted":
        throw new Error("A gauge is measured from its events, and not from cells");
    }
  }
}

export function streamKey(customer: string, type: string): string {
  return digest(customer, type);
}

/** Digits of one width sort as their numbers do, under any collation. */
function markOf({ meter, value, unique }: Reading, timeUs: number, position: number): string | null {
  switch (meter.spec.aggregation) {
    case "max":
      return sortable(value);
    case "min":
      return sortable(-value);
    case "latest":
      return [timeUs, position].map((part) => String(part).padStart(INTEGER_DIGITS, "0")).join("") + sortable(value);
    default:
      return unique === null ? null : digest(unique);
  }
}

function sortable(value: Decimal): string {
  return String(value + BIAS).padStart(VALUE_DIGITS, "0");
}

function valueIn(mark: string): Decimal {
  return BigInt(mark.slice(-VALUE_DIGITS)) - BIAS;
}
