import type { Group } from "../facts/index.js";
import { compileFilter, type Filter, type Meter, type Sample } from "../metering/index.js";
import { type Decimal, digest, type Interval, type Json, ONE, textOf } from "../values/index.js";
import { BucketMeasure } from "./bucket-measure.js";
import { type Buckets, holds } from "./buckets.js";
import { checkLimit } from "./limits.js";

export interface SeriesRequest extends Interval {
  readonly buckets: Buckets;
  /** By default every one. */
  readonly meter?: string;
  readonly groupBy: readonly string[];
  readonly where: Readonly<Record<string, string[]>>;
  /** Whether each account of a tree has rows of its own. */
  readonly byCustomer: boolean;
}

export interface SeriesRow extends Interval {
  /** Orders the rows of one bucket. */
  readonly key: string;
  /** Only in a series by customer. */
  readonly customer: string | undefined;
  readonly meter: string;
  readonly currency: string;
  readonly group: Group;
  quantity: Decimal;
  /** Null where it cannot be divided by events' properties. */
  cost: Decimal | null;
}

const KEY_CHARS = 200;

/** A series as it is added up: an account at a time, and each in order of time. */
export class SeriesRows {
  readonly #rows = new Map<string, SeriesRow>();
  readonly #groups = new Map<string, { readonly group: Group; readonly key: string }>();
  readonly #filter: Filter;
  /** Of the bucket that the events have reached. */
  readonly #open = { fromUs: Number.NaN, measures: new Map<SeriesRow, BucketMeasure>(), values: new Set<string>() };
  #customer = "";
  /** The properties that it is grouped or filtered by. */
  readonly dimensions: readonly string[];

  constructor(readonly request: SeriesRequest) {
    this.#filter = compileFilter(request.where);
    this.dimensions = [...request.groupBy, ...Object.keys(request.where)];
  }

  /** The usage that follows is this customer's. Its peaks and distinct values are its own, as on the invoice. */
  turnTo(customer: string): void {
    if (customer !== this.#customer) this.#closeBucket();
    this.#customer = customer;
  }

  /** The row for usage of this time and these properties, unless the request leaves that out. */
  rowFor(
    meter: Meter,
    currency: string,
    timeUs: number,
    read: (name: string) => Json | undefined,
  ): SeriesRow | undefined {
    if (!holds(this.request, timeUs) || !this.#filter(read)) return undefined;
    const { fromUs, toUs } = this.request.buckets.at(timeUs);
    const { group, key: groupKey } = this.#groupOf(read);
    const customer = this.request.byCustomer ? this.#customer : undefined;
    const key = `${meter.name}\0${currency}\0${groupKey}${customer === undefined ? "" : `\0${customer}`}`;
    let row = this.#rows.get(`${fromUs} ${key}`);
    if (row === undefined) {
      row = { fromUs, toUs, key, customer, meter: meter.name, currency, group, quantity: 0n, cost: 0n };
      checkLimit("rows", this.#rows.set(`${fromUs} ${key}`, row).size);
    }
    if (!meter.additive && this.dimensions.length > 0) row.cost = null;
    return row;
  }

  /** Adds an event to a row whose quantity is no sum. `unique` is its value for a distinct count. */
  measure(row: SeriesRow, meter: Meter, window: number, sample: Sample, unique: string | null): void {
    const { measures, values } = this.#open;
    if (this.#open.fromUs !== row.fromUs) this.#closeBucket();
    this.#open.fromUs = row.fromUs;
    let { value } = sample;
    if (meter.spec.unique !== undefined) {
      const known = values.size;
      if (unique !== null) checkLimit("distinct values in a bucket", values.add(digest(row.key, window, unique)).size);
      value = values.size > known ? ONE : 0n;
    }
    const measure = measures.get(row) ?? new BucketMeasure(meter);
    measures.set(row, measure);
    measure.add(window, { ...sample, value });
  }

  /** How many rows lie wholly within this time. */
  countWithin({ fromUs, toUs }: Interval): number {
    let count = 0;
    for (const row of this.#rows.values()) if (row.fromUs >= fromUs && row.toUs <= toUs) count++;
    return count;
  }

  finish(): SeriesRow[] {
    this.#closeBucket();
    return [...this.#rows.values()].sort((a, b) => a.fromUs - b.fromUs || (a.key < b.key ? -1 : 1));
  }

  #closeBucket(): void {
    for (const [row, { quantity }] of this.#open.measures) row.quantity += quantity;
    this.#open.measures.clear();
    this.#open.values.clear();
  }

  #groupOf(read: (name: string) => Json | undefined): { readonly group: Group; readonly key: string } {
    const { groupBy } = this.request;
    const values = groupBy.map((name) => textOf(read(name)));
    const text = JSON.stringify(values);
    let known = this.#groups.get(text);
    if (known === undefined) {
      const group = Object.fromEntries(groupBy.map((name, index) => [name, values[index] ?? null]));
      // A cursor holds the key, and must fit in an address.
      known = { group, key: text.length > KEY_CHARS ? text.slice(0, KEY_CHARS) + digest(text) : text };
      checkLimit("groups", this.#groups.set(text, known).size);
    }
    return known;
  }
}
