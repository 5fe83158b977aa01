import { type EventIdentity, identityKey, Rejection, type UsageEvent } from "../events/index.js";
import type { Decimal, JsonObject } from "../values/index.js";
import type { Arrival } from "./rate-batch.js";

export const KEY_BYTES = 16;

export type Kind = Partial<Pick<EventIdentity, "type" | "source">>;

/** One customer's records. */
export interface Sender {
  readonly indexes: number[];
  /** The time of its earliest event, or infinity with none. */
  earliestUs: number;
}

/** A record that is no event is filed under its arrival. */
export function timeOf({ event, arrivedUs }: Arrival): number {
  return event instanceof Rejection ? arrivedUs : event.timeUs;
}

/**
 * A lane's arrivals in order of offset, as a column for each field. They wait like this for their accounts' locks, and
 * are objects again only while they are rated, so that the garbage collector meets few of them.
 */
export class ArrivalColumns {
  readonly offsets: number[] = [];
  readonly arrivedUs: number[] = [];
  readonly timesUs: number[] = [];
  readonly ids: (string | undefined)[] = [];
  readonly kinds: Kind[] = [];
  readonly quantities: (Decimal | undefined)[] = [];
  readonly properties: (JsonObject | undefined)[] = [];
  readonly leases: UsageEvent["leases"][] = [];
  /** By index. */
  readonly rejections = new Map<number, Rejection>();
  /** By customer, with null for the records that name none. */
  readonly senders = new Map<string | null, Sender>();
  /** The `identityKey` of each event, if they are kept, `KEY_BYTES` to a record. */
  keys: Buffer = Buffer.alloc(0);

  constructor(
    readonly lane: number,
    private readonly keepsKeys = true,
  ) {}

  static of(lane: number, arrivals: readonly Arrival[]): ArrivalColumns {
    const columns = new ArrivalColumns(lane);
    for (const arrival of arrivals) columns.add(arrival);
    return columns;
  }

  get length(): number {
    return this.offsets.length;
  }

  add(arrival: Arrival): void {
    const index = this.offsets.push(arrival.offset) - 1;
    const event = arrival.event instanceof Rejection ? undefined : arrival.event;
    if (event === undefined) this.rejections.set(index, arrival.event as Rejection);
    const { customer = null, id, type, source } = event ?? (arrival.event as Rejection).identity;
    const last = this.kinds.at(-1);
    this.kinds.push(last !== undefined && last.type === type && last.source === source ? last : { type, source });
    this.arrivedUs.push(arrival.arrivedUs);
    this.timesUs.push(timeOf(arrival));
    this.ids.push(id);
    this.quantities.push(event?.quantity);
    this.properties.push(event?.properties);
    this.leases.push(event?.leases);
    if (this.keepsKeys && event) this.#keepKey(index, identityKey(event));

    const timeUs = event?.timeUs ?? Infinity;
    const sender = this.senders.get(customer);
    sender?.indexes.push(index);
    if (sender === undefined) this.senders.set(customer, { indexes: [index], earliestUs: timeUs });
    else if (timeUs < sender.earliestUs) sender.earliestUs = timeUs;
  }

  /** Customer → the time of its earliest event. */
  earliest(): Map<string, number> {
    const times = new Map<string, number>();
    for (const [customer, { earliestUs }] of this.senders)
      if (customer !== null && earliestUs < Infinity) times.set(customer, earliestUs);
    return times;
  }

  /** All of them, at most `size` at a time: by customer, and each customer's in order. */
  *slices(size: number): Generator<Arrival[]> {
    let slice: Arrival[] = [];
    for (const [customer, { indexes }] of this.senders) {
      for (const index of indexes) {
        if (slice.push(this.#arrivalAt(index, customer)) < size) continue;
        yield slice;
        slice = [];
      }
    }
    if (slice.length > 0) yield slice;
  }

  /** In order of offset. */
  arrivals(): Arrival[] {
    return [...this.slices(Infinity)].flat().sort((a, b) => a.offset - b.offset);
  }

  /** Those in `[fromOffset, untilOffset)`. */
  between(fromOffset: number, untilOffset = Infinity): ArrivalColumns {
    const isIn = (offset = fromOffset): boolean => offset >= fromOffset && offset < untilOffset;
    if (this.length === 0 || (isIn(this.offsets[0]) && isIn(this.offsets.at(-1)))) return this;
    return ArrivalColumns.of(
      this.lane,
      this.arrivals().filter(({ offset }) => isIn(offset)),
    );
  }

  keyAt(index: number): string {
    return this.keys.toString("hex", index * KEY_BYTES, (index + 1) * KEY_BYTES);
  }

  #keepKey(index: number, key: string): void {
    const at = index * KEY_BYTES;
    if (at >= this.keys.length) this.keys = Buffer.concat([this.keys], (at + KEY_BYTES) * 4);
    this.keys.write(key, at, "hex");
  }

  #arrivalAt(index: number, customer: string | null): Arrival {
    const { type, source } = this.kinds[index] as Kind;
    const properties = this.properties[index];
    const event = properties && {
      id: this.ids[index],
      customer,
      type,
      source,
      timeUs: this.timesUs[index],
      quantity: this.quantities[index],
      properties,
      leases: this.leases[index],
    };
    return {
      lane: this.lane,
      offset: this.offsets[index] as number,
      arrivedUs: this.arrivedUs[index] as number,
      event: (event as UsageEvent | undefined) ?? (this.rejections.get(index) as Rejection),
      key: properties && this.keyAt(index),
    };
  }
}
