import type { Catalog } from "../../../domain/catalog/index.js";
import {
  contentChecksum,
  excerpt,
  identityKey,
  isMissing,
  parseEvent,
  Rejection,
  type UsageEvent,
} from "../../../domain/events/index.js";
import { readMeter } from "../../../domain/metering/index.js";
import { invariant, LATEST_US, MeterlineError, parseJson } from "../../../domain/values/index.js";
import type { EventInput } from "../../producer/event-input.js";
import { ProducerError } from "../../producer/producer-error.js";
import { stampEvent } from "../../producer/stamp-event.js";
import type { Cell, EventStore, SeriesRow, Slicing, Span, StoredEvent } from "./event-store.js";
import { Series, streamKey } from "./series.js";

const EVENTS_PER_READ = 200;

/** Rows that follow from an event and that no query would add. They are written after a duplicate too. */
export type MoreRows = (event: UsageEvent, position: number) => SeriesRow[];

/**
 * Writes events and their rows. The events are the record; a query first adds the rows that it lacks, so neither a
 * crash between the two writes, nor a changed meter, nor a process with another catalog leaves an event uncounted.
 */
export class Recorder {
  /** By event type, then definition. */
  readonly #series = new Map<string, Map<string, Series>>();
  readonly #perRead: number;

  constructor(
    private readonly catalog: Catalog,
    private readonly store: EventStore,
  ) {
    this.#perRead = store.eventsPerRead ?? EVENTS_PER_READ;
    const plans = [...catalog.plans.values()];
    for (const [type, meters] of catalog.metersByEvent) {
      const all = meters.flatMap((meter) => {
        const charges = plans.flatMap((plan) => plan.chargesByMeter.get(meter.name) ?? []);
        return [new Series(meter), ...charges.map((charge) => new Series(meter, charge))];
      });
      this.#series.set(type, new Map(all.map((series) => [series.definition, series])));
    }
  }

  /** Throws what the rater would reject the event with, except a conflict. */
  check(input: EventInput): { readonly event: UsageEvent; readonly json: string } {
    const json = stamped(input);
    if (isMissing(input.id)) throw new MeterlineError("missingField", "id is required");
    const event = eventIn(json);
    for (const meter of this.catalog.metersByEvent.get(event.type) ?? []) {
      const reading = readMeter(meter, event);
      if (reading instanceof Rejection) throw new MeterlineError(reading.code, reading.message);
    }
    return { event, json };
  }

  async append(input: EventInput, rowsOf: MoreRows): Promise<"appended" | "duplicate"> {
    const { event, json } = this.check(input);
    const checksum = contentChecksum(event);
    const stream = streamKey(event.customer, event.type);
    const first = await this.store.claim({
      identity: identityKey(event),
      checksum,
      stream,
      timeUs: event.timeUs,
      json,
    });
    if (first.checksum !== checksum) {
      throw new MeterlineError("conflict", "An earlier event has this identity, with another quantity or properties");
    }
    const series = first.isNew ? [...(this.#series.get(event.type)?.values() ?? [])] : [];
    await this.store.addRows([
      ...series.map((one) => rowOf(one, event, first.position)),
      ...rowsOf(event, first.position),
    ]);
    return first.isNew ? "appended" : "duplicate";
  }

  async cells(customer: string, series: Series, slicing: Slicing): Promise<Cell[]> {
    const stream = streamKey(customer, series.meter.spec.event);
    const key = series.keyFor(customer);
    for (let fromUs: number | undefined = slicing.fromUs; fromUs !== undefined; ) {
      const unread: StoredEvent[] = await this.store.unread(stream, key, { fromUs, toUs: slicing.toUs }, this.#perRead);
      await this.store.addRows(unread.map(({ json, position }) => rowOf(series, eventIn(json), position)));
      fromUs = unread[this.#perRead - 1]?.timeUs;
    }
    return this.store.cells(key, slicing);
  }

  /** Goes through the customer's events that the series reads, by time and then in order of arrival. */
  async visit(
    customer: string,
    series: Series,
    span: Span,
    visit: (event: UsageEvent, position: number) => void,
  ): Promise<void> {
    const stream = streamKey(customer, series.meter.spec.event);
    let last: Omit<StoredEvent, "json"> | undefined = { timeUs: span.fromUs, position: 0 };
    while (last !== undefined) {
      const page = await this.store.events(stream, { ...span, fromUs: last.timeUs }, last.position, this.#perRead);
      for (const { json, position } of page) {
        const event = eventIn(json);
        if (rowOf(series, event, position).group !== null) visit(event, position);
      }
      last = page[this.#perRead - 1];
    }
  }
}

function stamped(input: EventInput): string {
  try {
    return stampEvent(input).json;
  } catch (error) {
    throw error instanceof ProducerError ? new MeterlineError(error.code, error.message) : error;
  }
}

function eventIn(json: string): UsageEvent {
  const event = parseEvent(parseJson(json), LATEST_US);
  invariant(!(event instanceof Rejection), "an event that was valid stays valid");
  return event;
}

function rowOf(series: Series, event: UsageEvent, position: number): SeriesRow {
  const row = series.rowOf(event, position);
  if (!(row instanceof Rejection)) return row;
  const remedy = "Give the meter a default, or a where that leaves the event out, and call reprice";
  throw new MeterlineError("unreadableEvent", `The stored event ${excerpt(event.id)}: ${row.message}. ${remedy}`);
}
