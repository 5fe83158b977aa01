import { fileFault } from "./file-fault.js";
import { MAX_ROW_BYTES } from "./read-bytes.js";
import { decodeRow, type TextRow, TOO_LARGE } from "./read-lines.js";

const [LF, CR, SPACE, QUOTE, COMMA, BACKSLASH] = [10, 13, 32, 34, 44, 92];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

/**
 * The text of each top-level object, and of each element of a top-level array. This only finds where they end, and
 * leaves parsing to `parseJson`: a streaming parser knows no line numbers, and stops at the first bad element.
 */
export async function* splitJson(chunks: AsyncIterable<Buffer>): AsyncGenerator<TextRow[]> {
  const splitter = new JsonSplitter();
  for await (const chunk of chunks) yield splitter.push(chunk);
  splitter.end();
}

class JsonSplitter {
  private line = 1;
  private previous = 0;
  private inArray = false;
  private inString = false;
  private escaped = false;
  private depth = 0;
  /** The value that is being read. */
  private open: { line: number; pieces: Buffer[]; size: number } | undefined;

  push(chunk: Buffer): TextRow[] {
    const rows: TextRow[] = [];
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (byte === CR || (byte === LF && (chunk[at - 1] ?? this.previous) !== CR)) {
        if (this.inString) throw broken(`A string on line ${this.line} is not closed`);
        this.line++;
      } else if (this.inString) {
        if (this.escaped) this.escaped = false;
        else if (byte === BACKSLASH) this.escaped = true;
        else if (byte === QUOTE) this.inString = false;
      } else if (byte > SPACE) {
        if (this.open && this.depth === 0 && (byte === COMMA || byte === CLOSE_ARRAY)) {
          rows.push(this.close(chunk.subarray(start, at)));
        }
        if (!this.open) {
          if (!this.startsValue(byte)) continue;
          this.open = { line: this.line, pieces: [], size: 0 };
          start = at;
        }
        if (byte === QUOTE) this.inString = true;
        else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) this.depth++;
        else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && this.depth > 0 && --this.depth === 0) {
          rows.push(this.close(chunk.subarray(start, at + 1)));
        }
      }
    }
    this.previous = chunk.at(-1) ?? this.previous;
    if (this.open) {
      this.open.size += chunk.length - start;
      if (this.open.size <= MAX_ROW_BYTES) this.open.pieces.push(chunk.subarray(start));
    }
    return rows;
  }

  end(): void {
    if (this.open) throw broken(`The value that starts on line ${this.open.line} is not closed`);
    if (this.inArray) throw broken(`The file ends on line ${this.line}, before the array's closing ]`);
  }

  private startsValue(byte: number): boolean {
    if (byte === COMMA) return false;
    if (byte === (this.inArray ? CLOSE_ARRAY : OPEN_ARRAY)) {
      this.inArray = !this.inArray;
      return false;
    }
    if (!this.inArray && byte !== OPEN_OBJECT) throw broken(`Line ${this.line} has text outside any array or object`);
    return true;
  }

  private close(last: Buffer): TextRow {
    const { line, pieces, size } = this.open as NonNullable<typeof this.open>;
    this.open = undefined;
    if (size > MAX_ROW_BYTES) return { line, text: TOO_LARGE };
    return { line, text: decodeRow(pieces.length === 0 ? last : Buffer.concat([...pieces, last])) };
  }
}

function broken(cause: string): Error {
  return fileFault("malformedFile", `${cause}. Mend the JSON, or export the file again if it was cut short`);
}
