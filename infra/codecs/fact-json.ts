import type { Fact } from "../../domain/facts/index.js";
import { formatInstant } from "../../domain/values/index.js";
import { FigurePlaces, OUTCOMES, placeOf } from "./fact-figures.js";
import { FactCursor, type PackedFacts, type SharedPart } from "./packed-facts.js";

/** A fact as it is published. */
export interface FactRecord {
  readonly key: string;
  readonly value: Buffer;
}

const bytesOf = (text: string): Buffer => Buffer.from(text);

const TEXT = {
  sequence: bytesOf('","sequence":'),
  eventId: bytesOf(',"rawEventId":'),
  key: bytesOf(',"idempotencyKey":"'),
  offset: bytesOf('","offset":'),
  time: bytesOf(',"eventTime":"'),
  null: bytesOf("null"),
  end: bytesOf('",'),
} as const;

/** The text before each figure, by the fact's outcome. */
const MEMBERS = OUTCOMES.map((outcome) =>
  (
    [
      "rawQuantity",
      "derivedQuantity",
      "transformedQuantity",
      "pricingQuantity",
      "cumulativeQuantity",
      "quotaConsumed",
      "billableOverflow",
      "unitCost",
      "totalCost",
      "cumulativeCost",
      "walletDebitAmount",
      "accruedAmount",
      "creditAmount",
    ] as const
  ).map((name) => {
    const between = name === "quotaConsumed" ? `","quotaOutcome":"${outcome}` : "";
    return { before: bytesOf(`${between}","${name}":"`), place: placeOf(name) };
  }),
);
/** More than the names, numbers and time of a fact's own part take. */
const MOST_FIXED_BYTES = 600;
/** An escape is six bytes, and an implied figure is written up to five times. */
const MOST_GROWTH = 6;
const [SPACE, QUOTE, BACKSLASH, ZERO] = [32, 34, 92, 48];

/**
 * Writes packed facts as JSON: the members that are a fact's own, then those that it shares. `fact-line.ts` reads them
 * back by that layout. This is the hot path, so it copies bytes and builds next to no text.
 */
export class FactJson {
  readonly #cursor: FactCursor;
  readonly #places = new FigurePlaces();
  readonly #start: Buffer;
  readonly #idPrefix: Buffer;
  #hasFact: boolean;
  #into: Buffer = Buffer.alloc(0);
  #at = 0;

  constructor(
    private readonly facts: PackedFacts,
    afterSequence = 0,
  ) {
    this.#cursor = new FactCursor(facts, afterSequence);
    this.#hasFact = this.#cursor.next();
    this.#idPrefix = bytesOf(`${facts.epoch}-${facts.lane}-`);
    this.#start = bytesOf(`{"factId":"${this.#idPrefix}`);
  }

  /** The next facts: as many as fit in the buffer, which then holds their values, and at least one while any is left. */
  next(buffer: Buffer): FactRecord[] {
    const cursor = this.#cursor;
    const records: FactRecord[] = [];
    /** Where the buffer has each shared part already. */
    const written = new Map<SharedPart, Buffer>();
    [this.#into, this.#at] = [buffer, 0];
    for (; this.#hasFact; this.#hasFact = cursor.next()) {
      const part = this.facts.shared[cursor.shared] as SharedPart;
      const mostBytes = MOST_FIXED_BYTES + (cursor.end - cursor.figuresAt) * MOST_GROWTH + part.members.length * 3;
      if (this.#at + mostBytes > this.#into.length) {
        if (records.length > 0) break;
        this.#into = Buffer.allocUnsafe(mostBytes);
      }
      const start = this.#at;
      this.#own();
      const members = written.get(part);
      if (members) this.#put(members);
      else written.set(part, this.#text(part.members));
      records.push({ key: part.customer, value: this.#into.subarray(start, this.#at) });
    }
    return records;
  }

  #own(): void {
    const { bytes, sequence, offset, timeUs, figuresAt, keyAt, idAt } = this.#cursor;
    this.#put(this.#start).#digits(sequence).#put(TEXT.sequence).#digits(sequence).#put(TEXT.eventId);
    this.#eventId().#put(TEXT.key);
    if (keyAt === idAt) this.#put(this.#idPrefix).#digits(sequence);
    else this.#copy(keyAt, idAt);
    this.#put(TEXT.offset);
    if (offset === null) this.#put(TEXT.null);
    else this.#digits(offset);
    this.#put(TEXT.time).#text(formatInstant(timeUs));
    const places = this.#places;
    places.find(bytes, figuresAt, keyAt);
    for (const { before, place } of MEMBERS[places.outcome] as (typeof MEMBERS)[number]) {
      const [start, end] = [places.starts[place] as number, places.ends[place] as number];
      this.#put(before);
      if (start === end) this.#into[this.#at++] = ZERO;
      else this.#copy(start, end);
    }
    this.#put(TEXT.end);
  }

  #eventId(): this {
    const { bytes, idAt, end } = this.#cursor;
    let isPlain = idAt < end;
    for (let at = idAt; at < end; at++) {
      const byte = bytes[at] as number;
      if (byte < SPACE || byte === QUOTE || byte === BACKSLASH) isPlain = false;
    }
    if (!isPlain) {
      this.#text(JSON.stringify(this.#cursor.eventId));
      return this;
    }
    this.#into[this.#at++] = QUOTE;
    this.#copy(idAt, end);
    this.#into[this.#at++] = QUOTE;
    return this;
  }

  #put(bytes: Buffer): this {
    this.#into.set(bytes, this.#at);
    this.#at += bytes.length;
    return this;
  }

  #text(text: string): Buffer {
    const start = this.#at;
    this.#at += this.#into.write(text, start);
    return this.#into.subarray(start, this.#at);
  }

  /** For so few bytes, a loop is several times quicker than a call. */
  #copy(start: number, end: number): void {
    const from = this.#cursor.bytes;
    const into = this.#into;
    let at = this.#at;
    for (let index = start; index < end; index++) into[at++] = from[index] as number;
    this.#at = at;
  }

  #digits(value: number): this {
    let count = 1;
    for (let limit = 10; limit <= value; limit *= 10) count++;
    for (let at = this.#at + count - 1, rest = value; at >= this.#at; at--) {
      const higher = Math.floor(rest / 10);
      this.#into[at] = ZERO + (rest - higher * 10);
      rest = higher;
    }
    this.#at += count;
    return this;
  }
}

const READ_BYTES = 64 * 1024;

/** The facts that follow a sequence, as they are published. */
export function* unpackFacts(facts: PackedFacts, afterSequence = 0): Generator<Fact> {
  const [json, buffer] = [new FactJson(facts, afterSequence), Buffer.allocUnsafe(READ_BYTES)];
  for (let records = json.next(buffer); records.length > 0; records = json.next(buffer))
    for (const { value } of records) yield JSON.parse(value.toString());
}
