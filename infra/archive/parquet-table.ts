import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { gunzipSync, gzipSync } from "node:zlib";
import { parquetMetadata, parquetScan } from "hyparquet";
import { ByteWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { type Decimal, decimal, PLACES } from "../../domain/values/index.js";
import { decimalText, undecorated } from "../files/parquet/parquet-values.js";

type Cell = string | number | bigint | Uint8Array | null;
type ColumnType = keyof typeof TYPES;

/** A column that is read back into a field of the row, or one that is worked out for other readers. */
export type Column<Row> =
  | readonly [name: string, type: ColumnType, field: keyof Row & string]
  | readonly [name: string, type: ColumnType, derive: (row: Row) => Cell];

const PRECISION = 38;
const DECIMAL_BOUND = 10n ** BigInt(PRECISION);
const ROWS_PER_GROUP = 5000;
const CHECKSUM = "meterline.sha256";

const TYPES = {
  text: { type: "BYTE_ARRAY", converted_type: "UTF8" },
  bytes: { type: "BYTE_ARRAY" },
  int: { type: "INT32" },
  long: { type: "INT64" },
  instant: {
    type: "INT64",
    converted_type: "TIMESTAMP_MICROS",
    logical_type: { type: "TIMESTAMP", isAdjustedToUTC: true, unit: "MICROS" },
  },
  decimal: {
    type: "FIXED_LEN_BYTE_ARRAY",
    type_length: 16,
    converted_type: "DECIMAL",
    precision: PRECISION,
    scale: PLACES,
  },
} as const satisfies Record<string, Omit<SchemaElement, "name">>;

/** Whether a `decimal` column holds it. Other readers take a wider column for a float. */
export function fits(value: Decimal): boolean {
  return -DECIMAL_BOUND < value && value < DECIMAL_BOUND;
}

/** The file states a checksum of its pages and its name. A `decimal` cell is a `Decimal`, and is read back as text. */
export async function encode<Row>(
  name: string,
  columns: readonly Column<Row>[],
  rows: readonly Row[],
): Promise<Uint8Array> {
  const writer = new ByteWriter();
  const schema: SchemaElement[] = [
    { name: "root", num_children: columns.length },
    ...columns.map(([own, type]) => ({ name: own, repetition_type: "OPTIONAL" as const, ...TYPES[type] })),
  ];
  const compressors = { GZIP: (page: Uint8Array) => gzipSync(page, { level: 3 }) };
  const parquet = new ParquetWriter({ writer, schema, codec: "GZIP", compressors });
  for (let start = 0; start < rows.length; start += ROWS_PER_GROUP) {
    const group = rows.slice(start, start + ROWS_PER_GROUP);
    const columnData = columns.map(([own, type, source]) => ({
      name: own,
      offsetIndex: false,
      data: group.map((row) => cellOf(type, typeof source === "function" ? source(row) : (row[source] as Cell))),
    }));
    await parquet.write({ columnData, rowGroupSize: ROWS_PER_GROUP });
    await setImmediate();
  }
  parquet.kvMetadata = [{ key: CHECKSUM, value: checksumOf(name, writer.getBytes()) }];
  await parquet.finish();
  return writer.getBytes();
}

function cellOf(type: ColumnType, cell: Cell): Cell {
  if (type === "decimal" && typeof cell === "string") return decimal(cell);
  return typeof cell === "number" && type !== "int" ? BigInt(cell) : cell;
}

function checksumOf(name: string, pages: Uint8Array): string {
  return `${pages.length} ${createHash("sha256").update(name).update(pages).digest("hex")}`;
}

/** Throws for a file that is not as it was written. Returns how many rows it says that it has. */
export function verify(name: string, bytes: Uint8Array): number {
  const { key_value_metadata: stated = [], num_rows: rows } = parquetMetadata(bufferOf(bytes));
  const checksum = stated.find(({ key }) => key === CHECKSUM)?.value ?? "";
  if (checksum !== checksumOf(name, bytes.subarray(0, Number.parseInt(checksum, 10))))
    throw new Error("its checksum is wrong");
  return Number(rows);
}

/** A group of rows at a time. With `only`, those whose first column has one of these values. */
export async function* decode<Row>(
  columns: readonly Column<Row>[],
  bytes: Uint8Array,
  only?: ReadonlySet<unknown>,
): AsyncGenerator<Row[]> {
  const file = bufferOf(bytes);
  const written = parquetMetadata(file);
  const schema = written.schema.map(undecorated);
  const compressors = { GZIP: (page: Uint8Array) => gunzipSync(page) };
  const scan = await parquetScan({ file, metadata: { ...written, schema }, compressors, utf8: false });
  const stored = columns.filter(([, , source]) => typeof source === "string");
  for (const { rowStart, rowEnd } of scan.ranges) {
    const read = async ([column]: Column<Row>): Promise<Cell[]> =>
      Array.from((await scan.readColumn({ column, rowStart, rowEnd })) as ArrayLike<Cell>);
    const places = (await read(stored[0] as Column<Row>)).flatMap((cell, place) =>
      only?.has(cell) === false ? [] : place,
    );
    if (places.length === 0) continue;
    const rows = places.map((): Record<string, Cell> => ({}));
    for (const column of stored) {
      const [, type, field] = column;
      const cells = await read(column);
      for (const [index, row] of rows.entries()) row[field as string] = fieldOf(type, cells[places[index] as number]);
    }
    yield rows as Row[];
    await setImmediate();
  }
}

function fieldOf(type: ColumnType, cell: Cell | undefined): Cell {
  if (cell === null || cell === undefined) return null;
  if (type === "decimal") return decimalText(cell as Uint8Array, PLACES);
  if (type === "bytes") return Buffer.from(cell as Uint8Array);
  return typeof cell === "bigint" ? Number(cell) : cell;
}

function bufferOf(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}
