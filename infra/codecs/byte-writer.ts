import { DAY_US, type Decimal, formatDecimal, formatInstant, ONE, SECOND_US } from "../../domain/values/index.js";

const [MINUS, POINT, ZERO, COLON, ZULU] = [45, 46, 48, 58, 90];
const BILLION = 1_000_000_000n;
/** The most that a number or an instant takes. */
const NUMBER_BYTES = 32;
const DATE_LENGTH = "1970-01-01T".length;

/** Writes text as UTF-8, and numbers with no string made for them. It moves to a larger buffer when it must. */
export class ByteWriter {
  length = 0;
  #day = Number.NaN;
  #date = "";

  constructor(public bytes: Buffer) {}

  room(count: number): Buffer {
    if (this.length + count > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow((this.length + count) * 2);
      this.bytes.copy(larger, 0, 0, this.length);
      this.bytes = larger;
    }
    return this.bytes;
  }

  byte(value: number): this {
    this.room(1)[this.length++] = value;
    return this;
  }

  put(bytes: Uint8Array): this {
    this.room(bytes.length).set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  /** For a few bytes, which a loop copies several times quicker than a call. */
  copy(from: Uint8Array, start: number, end: number): this {
    const into = this.room(end - start);
    let at = this.length;
    for (let index = start; index < end; index++) into[at++] = from[index] as number;
    this.length = at;
    return this;
  }

  text(text: string): this {
    this.length += this.room(text.length * 3).write(text, this.length);
    return this;
  }

  /** A safe integer that is not negative. */
  integer(value: number): this {
    let count = 1;
    for (let limit = 10; limit <= value; limit *= 10) count++;
    return this.#digits(value, count);
  }

  /** As `formatDecimal`. Most are a safe number of billionths, or of units, and the others take its way. */
  decimal(value: Decimal): this {
    if (value < 0n) return this.byte(MINUS).decimal(-value);
    const near = Number(value);
    const billionths = Math.round(near / 1e9);
    if (Number.isSafeInteger(billionths) && BigInt(billionths) * BILLION === value) {
      const whole = Math.floor(billionths / 1e9);
      let fraction = (billionths - whole * 1e9) | 0;
      if (fraction === 0) return this.integer(whole);
      let places = 9;
      for (; fraction % 10 === 0; places--) fraction = (fraction / 10) | 0;
      return this.integer(whole).byte(POINT).#digits(fraction, places);
    }
    const units = Math.round(near / 1e18);
    if (Number.isSafeInteger(units) && BigInt(units) * ONE === value) return this.integer(units);
    return this.text(formatDecimal(value));
  }

  /** As `formatInstant`. */
  instant(us: number): this {
    const day = Math.floor(us / DAY_US);
    if (day !== this.#day) {
      this.#day = day;
      this.#date = formatInstant(day * DAY_US);
    }
    const bytes = this.room(NUMBER_BYTES);
    for (let index = 0; index < DATE_LENGTH; index++) bytes[this.length++] = this.#date.charCodeAt(index);
    const seconds = Math.floor((us - day * DAY_US) / SECOND_US);
    const micros = us - day * DAY_US - seconds * SECOND_US;
    this.#digits(Math.floor(seconds / 3600), 2).byte(COLON);
    this.#digits(Math.floor(seconds / 60) % 60, 2).byte(COLON);
    this.#digits(seconds % 60, 2);
    if (micros % 1000 !== 0) this.byte(POINT).#digits(micros, 6);
    else if (micros !== 0) this.byte(POINT).#digits(micros / 1000, 3);
    return this.byte(ZULU);
  }

  #digits(value: number, count: number): this {
    const bytes = this.room(NUMBER_BYTES);
    for (let at = this.length + count - 1, rest = value; at >= this.length; at--) {
      const higher = rest < 2 ** 31 ? ((rest | 0) / 10) | 0 : Math.floor(rest / 10);
      bytes[at] = ZERO + (rest - higher * 10);
      rest = higher;
    }
    this.length += count;
    return this;
  }
}
