import type { Fact } from "../../domain/facts/index.js";
import { ByteWriter } from "./byte-writer.js";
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
/** About what a fact's own part takes at most. The buffer is left if one is larger. */
const OWN_BYTES = 2048;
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
    const [cursor, out] = [this.#cursor, new ByteWriter(buffer)];
    const records: FactRecord[] = [];
    /** Each shared part where it was first written. */
    const written = new Map<SharedPart, Buffer>();
    for (; this.#hasFact; this.#hasFact = cursor.next()) {
      const part = this.facts.shared[cursor.shared] as SharedPart;
      const start = out.length;
      if (start > 0 && start + OWN_BYTES + part.members.length * 3 > buffer.length) break;
      this.#writeOwn(out);
      const [sharedAt, members] = [out.length, written.get(part)];
      if (members) out.put(members);
      else written.set(part, out.text(part.members).bytes.subarray(sharedAt, out.length));
      records.push({ key: part.customer, value: out.bytes.subarray(start, out.length) });
    }
    return records;
  }

  #writeOwn(out: ByteWriter): void {
    const { bytes, sequence, offset, timeUs, figuresAt, keyAt, idAt } = this.#cursor;
    out.put(this.#start).integer(sequence).put(TEXT.sequence).integer(sequence).put(TEXT.eventId);
    this.#writeEventId(out);
    out.put(TEXT.key);
    if (keyAt === idAt) out.put(this.#idPrefix).integer(sequence);
    else out.copy(bytes, keyAt, idAt);
    out.put(TEXT.offset);
    if (offset === null) out.put(TEXT.null);
    else out.integer(offset);
    out.put(TEXT.time).instant(timeUs);
    const places = this.#places;
    places.find(bytes, figuresAt, keyAt);
    for (const { before, place } of MEMBERS[places.outcome] as (typeof MEMBERS)[number]) {
      const start = places.starts[place] as number;
      const end = places.ends[place] as number;
      if (start === end) out.put(before).byte(ZERO);
      else out.put(before).copy(bytes, start, end);
    }
    out.put(TEXT.end);
  }

  #writeEventId(out: ByteWriter): void {
    const { bytes, idAt, end } = this.#cursor;
    let isPlain = idAt < end;
    for (let at = idAt; at < end; at++) {
      const byte = bytes[at] as number;
      if (byte < SPACE || byte === QUOTE || byte === BACKSLASH) isPlain = false;
    }
    if (isPlain) out.byte(QUOTE).copy(bytes, idAt, end).byte(QUOTE);
    else out.text(JSON.stringify(this.#cursor.eventId));
  }
}

const READ_BYTES = 64 * 1024;

/** The facts that follow a sequence, as they are published. */
export function* unpackFacts(facts: PackedFacts, afterSequence = 0): Generator<Fact> {
  const [json, buffer] = [new FactJson(facts, afterSequence), Buffer.allocUnsafe(READ_BYTES)];
  for (let records = json.next(buffer); records.length > 0; records = json.next(buffer))
    for (const { value } of records) yield JSON.parse(value.toString());
}
