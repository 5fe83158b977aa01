const HEADER = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");
const POSTGRES_EPOCH_US = Date.UTC(2000, 0, 1) * 1000;
const MINUS = 45;
const ZERO = 48;
/** The value of each hexadecimal digit in lower case, by its code. */
const NIBBLES = Uint8Array.from({ length: 128 }, (_, code) => Number.parseInt(String.fromCharCode(code), 16));
const OIDS = { smallint: 21, int: 23, text: 25, instant: 1184, numeric: 1700, uuid: 2950 } as const;

/** Builds rows in COPY's binary format, straight into one buffer. Nothing is escaped, so text can only be text. */
export class CopyWriter {
  #buffer: Buffer;
  #length = HEADER.length;
  rows = 0;

  constructor(expectedBytes: number) {
    this.#buffer = Buffer.allocUnsafe(HEADER.length + expectedBytes);
    HEADER.copy(this.#buffer);
  }

  row(columns: number): this {
    this.rows += 1;
    this.#length = this.#room(2).writeInt16BE(columns, this.#length);
    return this;
  }

  null(): this {
    this.#length = this.#room(4).writeInt32BE(-1, this.#length);
    return this;
  }

  smallint(value: number): this {
    const at = this.#field(2);
    this.#buffer.writeInt16BE(value, at);
    return this;
  }

  bigint(value: number | null): this {
    if (value === null) return this.null();
    return this.fillBigint(this.reserveBigint(), value);
  }

  /** Leaves room for a value that is not known yet, and returns its place. */
  reserveBigint(): number {
    return this.#field(8);
  }

  fillBigint(place: number, value: number): this {
    const high = Math.floor(value / 2 ** 32);
    this.#buffer.writeInt32BE(high, place);
    this.#buffer.writeUInt32BE(value - high * 2 ** 32, place + 4);
    return this;
  }

  int(value: number): this {
    const at = this.#field(4);
    this.#buffer.writeInt32BE(value, at);
    return this;
  }

  /** `hex` is 32 digits in lower case, with or without hyphens. */
  uuid(hex: string): this {
    let at = this.#field(16);
    const buffer = this.#buffer;
    for (let index = 0; index < hex.length; index += 2) {
      if (hex.charCodeAt(index) === MINUS) index += 1;
      buffer[at++] = (NIBBLES[hex.charCodeAt(index)] as number) * 16 + (NIBBLES[hex.charCodeAt(index + 1)] as number);
    }
    return this;
  }

  instant(us: number): this {
    return this.bigint(us - POSTGRES_EPOCH_US);
  }

  text(value: string | null | undefined): this {
    if (value === null || value === undefined) return this.null();
    this.#field(this.#room(4 + value.length * 3).write(value, this.#length + 4));
    return this;
  }

  bytes(value: Uint8Array | null, start = 0, end = value?.length ?? 0): this {
    if (value === null) return this.null();
    let at = this.#field(end - start);
    const buffer = this.#buffer;
    if (end - start === value.length) buffer.set(value, at);
    else for (let index = start; index < end; index++) buffer[at++] = value[index] as number;
    return this;
  }

  /** `write` gives each element, by a method of this type. */
  array<Item>(type: keyof typeof OIDS, items: readonly Item[], write: (item: Item) => unknown): this {
    const start = this.#field(20);
    // One dimension, no flag for nulls, which Postgres finds itself, and a first index of 1.
    let at = start;
    for (const value of [1, 0, OIDS[type], items.length, 1]) at = this.#buffer.writeInt32BE(value, at);
    for (const item of items) write(item);
    this.#buffer.writeInt32BE(this.#length - start, start - 4);
    return this;
  }

  /** `text` is as `formatDecimal` writes it. Postgres takes groups of four digits, and trims the zero ones itself. */
  numeric(text: string | null | undefined): this {
    if (text === null || text === undefined) return this.null();
    const start = text.charCodeAt(0) === MINUS ? 1 : 0;
    const dot = text.indexOf(".");
    const point = dot < 0 ? text.length : dot;
    const places = dot < 0 ? 0 : text.length - dot - 1;
    const wholeGroups = Math.ceil((point - start) / 4);
    const groups = wholeGroups + Math.ceil(places / 4);
    let at = this.#field(8 + groups * 2);
    const buffer = this.#buffer;
    at = buffer.writeInt16BE(groups, at);
    at = buffer.writeInt16BE(wholeGroups - 1, at);
    at = buffer.writeUInt16BE(start === 1 ? 0x4000 : 0, at);
    at = buffer.writeInt16BE(places, at);
    for (let group = 0; group < groups; group++) {
      const first = point + (group - wholeGroups) * 4 + (group < wholeGroups ? 0 : 1);
      let value = 0;
      for (let index = first; index < first + 4; index++) {
        value = value * 10 + (index >= start && index < text.length ? text.charCodeAt(index) - ZERO : 0);
      }
      at = buffer.writeInt16BE(value, at);
    }
    return this;
  }

  finish(): Buffer {
    const end = this.#room(2).writeInt16BE(-1, this.#length);
    return this.#buffer.subarray(0, end);
  }

  /** Writes a field's length, and returns where its content goes. */
  #field(bytes: number): number {
    const at = this.#room(4 + bytes).writeInt32BE(bytes, this.#length);
    this.#length = at + bytes;
    return at;
  }

  #room(bytes: number): Buffer {
    if (this.#length + bytes > this.#buffer.length) {
      const larger = Buffer.allocUnsafe((this.#length + bytes) * 2);
      this.#buffer.copy(larger, 0, 0, this.#length);
      this.#buffer = larger;
    }
    return this.#buffer;
  }
}
