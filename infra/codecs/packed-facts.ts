import type { Fact } from "../../domain/facts/index.js";
import { ByteWriter } from "./byte-writer.js";

export type FactOrigin = Pick<Fact, "environmentId" | "epoch" | "lane">;

/** What a line's facts share. `members` is that part of their JSON, from its first name to the closing brace. */
export interface SharedPart {
  readonly customer: string;
  readonly members: string;
}

/**
 * Facts of one lane that follow each other with no gap, in a tenth of the room of their JSON and with no object for
 * each. It is plain data, so it can pass between threads. The outbox stores `rows` as they are.
 */
export interface PackedFacts extends FactOrigin {
  readonly firstSequence: number;
  readonly lastSequence: number;
  readonly shared: readonly SharedPart[];
  readonly rows: Uint8Array;
}

/** What ties a fact to its event. One that no event caused has no offset, key or id. */
export interface FactTies {
  readonly offset: number | null;
  readonly timeUs: number;
  readonly key: string;
  readonly eventId: string | null;
}

/** Where a row has each number, in little-endian order. Its figures, its key and its event's id follow, as UTF-8. */
const AT = { shared: 0, offset: 4, timeUs: 12, figuresBytes: 20, keyBytes: 24, idBytes: 25, text: 27 } as const;
const NO_OFFSET = -1;

/** What facts count for against a limit on their number. A shared part takes the room of several. */
export function loadOf(facts: number, sharedParts: number): number {
  return Math.max(facts, 3 * sharedParts);
}

export class FactPacker {
  count = 0;
  readonly #shared: SharedPart[] = [];
  readonly #rows: ByteWriter;
  #viewed: Buffer;
  #view: DataView;

  constructor(
    private readonly origin: FactOrigin,
    readonly firstSequence: number,
    expectedFacts = 1,
  ) {
    this.#rows = new ByteWriter(Buffer.allocUnsafeSlow(expectedFacts * 150));
    this.#viewed = this.#rows.bytes;
    this.#view = viewOf(this.#viewed);
  }

  get load(): number {
    return loadOf(this.count, this.#shared.length);
  }

  /** Returns the number by which `add` names it. */
  share(part: SharedPart): number {
    return this.#shared.push(part) - 1;
  }

  add<Own>(shared: number, ties: FactTies, own: Own, writeFigures: (out: ByteWriter, own: Own) => void): void {
    const rows = this.#rows;
    const at = rows.length;
    rows.room(AT.text);
    rows.length += AT.text;
    writeFigures(rows, own);
    const idAt = rows.length + ties.key.length;
    rows.text(ties.key).text(ties.eventId ?? "");
    if (this.#viewed !== rows.bytes) [this.#viewed, this.#view] = [rows.bytes, viewOf(rows.bytes)];
    const view = this.#view;
    view.setUint32(at + AT.shared, shared, true);
    view.setFloat64(at + AT.offset, ties.offset ?? NO_OFFSET, true);
    view.setFloat64(at + AT.timeUs, ties.timeUs, true);
    view.setUint32(at + AT.figuresBytes, idAt - ties.key.length - at - AT.text, true);
    view.setUint8(at + AT.keyBytes, ties.key.length);
    view.setUint16(at + AT.idBytes, rows.length - idAt, true);
    this.count += 1;
  }

  packed(): PackedFacts {
    const { environmentId, epoch, lane } = this.origin;
    const { firstSequence, count } = this;
    const [shared, rows] = [this.#shared, this.#rows.bytes.subarray(0, this.#rows.length)];
    return { environmentId, epoch, lane, firstSequence, lastSequence: firstSequence + count - 1, shared, rows };
  }
}

/** Stands on one fact at a time. Its figures lie in `[figuresAt, keyAt)` of `bytes`, then its key, then its event's id. */
export class FactCursor {
  readonly bytes: Buffer;
  sequence: number;
  figuresAt = 0;
  keyAt = 0;
  idAt = 0;
  end = 0;
  readonly #view: DataView;

  /** It starts before the first fact that follows `afterSequence`. */
  constructor({ rows, firstSequence }: PackedFacts, afterSequence = 0) {
    this.bytes = Buffer.from(rows.buffer, rows.byteOffset, rows.length);
    this.#view = viewOf(rows);
    this.sequence = firstSequence - 1;
    while (this.sequence < afterSequence && this.next());
  }

  /** Where its row begins. */
  get at(): number {
    return this.figuresAt - AT.text;
  }

  /** Goes to a fact that it has stood on before. */
  seek(at: number, sequence: number): void {
    this.end = at;
    this.sequence = sequence - 1;
    this.next();
  }

  next(): boolean {
    const at = this.end;
    if (at === this.bytes.length) return false;
    this.sequence += 1;
    this.figuresAt = at + AT.text;
    this.keyAt = this.figuresAt + this.#view.getUint32(at + AT.figuresBytes, true);
    this.idAt = this.keyAt + this.#view.getUint8(at + AT.keyBytes);
    this.end = this.idAt + this.#view.getUint16(at + AT.idBytes, true);
    return true;
  }

  get shared(): number {
    return this.#view.getUint32(this.at + AT.shared, true);
  }

  get offset(): number | null {
    const offset = this.#view.getFloat64(this.at + AT.offset, true);
    return offset === NO_OFFSET ? null : offset;
  }

  get timeUs(): number {
    return this.#view.getFloat64(this.at + AT.timeUs, true);
  }

  get figures(): string {
    return this.bytes.toString("latin1", this.figuresAt, this.keyAt);
  }

  get eventId(): string | null {
    return this.idAt === this.end ? null : this.bytes.toString("utf8", this.idAt, this.end);
  }
}

function viewOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}
