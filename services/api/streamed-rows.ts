import { Readable } from "node:stream";
import { type CastingContext, stringify } from "csv-stringify/sync";

export const CSV = "text/csv; charset=utf-8";

const AS_TEXT = { escape_formulas: true, quoted_match: /[;\t|]/ };

type Batches<Row> = AsyncIterable<readonly Row[]>;

/** Only `numbers` may start with a minus: a spreadsheet would run other text that starts like a formula. */
export function csvStream<Row extends object>(
  batches: Batches<Row>,
  columns: readonly (keyof Row & string)[],
  numbers: readonly (keyof Row)[],
): Promise<Readable> {
  // Options of its own make a cell slow to write, so only a negative number has them.
  const string = (value: string, { index }: CastingContext): string | { value: string; escape_formulas: boolean } =>
    value.startsWith("-") && numbers.includes(columns[index] as keyof Row) ? { value, escape_formulas: false } : value;
  const write = (rows: readonly Row[]): string =>
    stringify(
      rows.map((row) => columns.map((column) => row[column])),
      { ...AS_TEXT, cast: { string } },
    );
  return begun(textOf(batches, { head: stringify([columns], AS_TEXT), write, between: "", tail: "" }));
}

/** An object with these members, and then the rows as an array under `name`. */
export function jsonStream<Row>(members: object, name: string, batches: Batches<Row>): Promise<Readable> {
  const head = JSON.stringify({ ...members, [name]: [] }).slice(0, -2);
  const write = (rows: readonly Row[]): string => rows.map((row) => `\n${JSON.stringify(row)}`).join();
  return begun(textOf(batches, { head, write, between: ",", tail: "\n]}\n" }));
}

interface Layout<Row> {
  readonly head: string;
  write(rows: readonly Row[]): string;
  readonly between: string;
  readonly tail: string;
}

/** Every batch gives some text, if only an empty one, and the head waits for the first. */
async function* textOf<Row>(
  batches: Batches<Row>,
  { head, write, between, tail }: Layout<Row>,
): AsyncGenerator<string> {
  let [pending, separator] = [head, ""];
  for await (const rows of batches) {
    yield rows.length === 0 ? pending : pending + separator + write(rows);
    pending = "";
    if (rows.length > 0) separator = between;
  }
  yield pending + tail;
}

/** Reads the first piece now, so that a refusal is answered as one. A later failure cuts the answer short, visibly. */
async function begun(pieces: AsyncGenerator<string>): Promise<Readable> {
  const { value } = await pieces.next();
  const stream = Readable.from(pieces, { objectMode: false });
  stream.unshift(value);
  return stream;
}
