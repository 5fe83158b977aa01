import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { formatInstant, MeterlineError, messageOf } from "../../domain/values/index.js";
import type { FileStore } from "../../infra/archive/file-store.js";
import { decode, encode, verify } from "../../infra/archive/parquet-table.js";
import type { RowKind, Rows } from "../history/index.js";
import type { Needs } from "../needs.js";
import { COLUMNS } from "./file-columns.js";

export interface ArchiveFile<Kind extends RowKind = RowKind> {
  readonly name: string;
  readonly kind: Kind;
  readonly rows: number;
}

const FOLDERS: Readonly<Record<RowKind, string>> = { events: "events", facts: "facts", replayed: "replayed" };

/** An environment's Parquet files. Nothing that it gives is unchecked. */
export class ArchiveFiles {
  constructor(
    private readonly store: FileStore,
    private readonly needs: Needs<"environment" | "logger">,
  ) {}

  newName(kind: RowKind, monthUs: number): string {
    const month = formatInstant(monthUs).slice(0, 7);
    return `${this.needs.environment.key}/${FOLDERS[kind]}/month=${month}/${randomUUID()}.parquet`;
  }

  /** Bytes that have been decoded again, and gave exactly these rows. */
  async encode<Kind extends RowKind>(
    { name, kind }: ArchiveFile<Kind>,
    rows: readonly Rows[Kind][],
  ): Promise<Uint8Array> {
    const bytes = await encode(name, COLUMNS[kind], rows);
    let count = 0;
    for await (const group of decode(COLUMNS[kind], bytes)) {
      if (!group.every((row) => isAlike(row, rows[count++]))) throw damaged(name, "a row does not read back as it was");
    }
    if (count !== rows.length) throw damaged(name, `it reads back with ${count} of its ${rows.length} rows`);
    return bytes;
  }

  /** Stores the bytes, and reads them back. */
  async write({ name }: ArchiveFile, bytes: Uint8Array): Promise<void> {
    await this.#reach(() => this.store.put(name, bytes));
    const stored = await this.#reach(() => this.store.get(name));
    if (stored === undefined || Buffer.compare(stored, bytes) !== 0)
      throw damaged(name, "it is not stored as it was sent");
  }

  async fetch({ name, rows }: ArchiveFile): Promise<Uint8Array> {
    const bytes = await this.#reach(() => this.store.get(name));
    if (bytes === undefined) throw damaged(name, "it is missing");
    try {
      if (verify(name, bytes) !== rows) throw new Error(`it does not have its ${rows} rows`);
    } catch (error) {
      throw damaged(name, messageOf(error));
    }
    return bytes;
  }

  /** Some thousands at a time: all of them, or those of some customers. */
  async *read<Kind extends RowKind>(
    file: ArchiveFile<Kind>,
    customers?: ReadonlySet<string>,
  ): AsyncGenerator<Rows[Kind][]> {
    yield* decode(COLUMNS[file.kind], await this.fetch(file), customers);
  }

  remove(name: string): Promise<void> {
    return this.#reach(() => this.store.remove(name));
  }

  async #reach<Result>(call: () => Promise<Result>): Promise<Result> {
    try {
      return await call();
    } catch (error) {
      this.needs.logger.warn({ err: error }, "The archive cannot be reached");
      const { code, cause } = error as { code?: unknown; cause?: { code?: unknown } };
      // The API passes the message on, and the system's own names a path or an address.
      const reason = [code, cause?.code].find((each) => typeof each === "string") ?? messageOf(error);
      throw new MeterlineError("archiveUnavailable", `The archive cannot be reached: ${reason}`);
    }
  }
}

function damaged(name: string, reason: string): MeterlineError {
  return new MeterlineError("archiveUnreadable", `The archive's file ${name} cannot be used: ${reason}`);
}

function isAlike<Row extends object>(read: Row, written: Row | undefined): boolean {
  if (written === undefined || Object.keys(read).length !== Object.keys(written).length) return false;
  for (const field in read) {
    if (read[field] !== written[field] && !isDeepStrictEqual(read[field], written[field])) return false;
  }
  return true;
}
