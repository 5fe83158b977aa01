import { delimitedTable } from "./delimited-table.js";
import { fileFault } from "./file-fault.js";
import type { ReadOptions } from "./file-row.js";
import { packingOf } from "./packing.js";
import { readBytes, readStart } from "./read-bytes.js";
import type { Table } from "./read-table.js";

export interface WholeReader<Result> {
  /** What messages call the file's contents. */
  readonly holds: string;
  readonly maxBytes: number;
  readonly hints: Pick<ReadOptions, "map" | "sheet">;
  table(table: Table): Promise<Result>;
  json(text: string): Promise<Result>;
}

/** For a CSV, a workbook or a JSON file that is of use only as a whole. */
export async function readWhole<Result>(path: string, reader: WholeReader<Result>): Promise<Result> {
  const { holds, maxBytes, hints } = reader;
  const packing = await packingOf(path);
  if (packing === "parquet")
    throw fileFault("unreadableFile", `${holds} are not read from Parquet. Export them as CSV`);
  if (packing === "zip") {
    const [{ Workbook }, { sheetTable }] = [
      await import("./workbook/workbook.js"),
      await import("./workbook/read-workbook.js"),
    ];
    const workbook = await Workbook.open(path);
    try {
      return await reader.table(await sheetTable(workbook, hints));
    } finally {
      workbook.close();
    }
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of readBytes(path)) {
    size += chunk.length;
    if (size > maxBytes) {
      throw fileFault("fileTooLarge", `${holds} are read from a file of at most ${maxBytes / 1024 / 1024} MB`);
    }
    chunks.push(chunk);
  }
  const isJson = /^(?:\{|\[\s*[{\]])/.test(await readStart(path)) || /\.jsonl?(?:\.gz)?$/i.test(path);
  if (isJson) return reader.json(Buffer.concat(chunks).toString());
  return reader.table(await delimitedTable(path, hints));
}
