import { resolve } from "node:path";
import { PGlite, type Transaction } from "@electric-sql/pglite";
import { COLUMN_PARSERS } from "./column-parsers.js";
import type { Database, Sql } from "./database.js";
import { lockDataDir } from "./lock-data-dir.js";

const BYTEA = 17;

/** Postgres inside this process. With no `dataDir` it lives in memory. */
export async function openPglite(options: { readonly dataDir?: string; readonly schema: string }): Promise<Database> {
  const unlock = options.dataDir === undefined ? undefined : lockDataDir(options.dataDir);
  const pglite = await PGlite.create({
    dataDir: options.dataDir && resolve(options.dataDir, "postgres"),
    parsers: { ...COLUMN_PARSERS, [BYTEA]: (text: string): Buffer => Buffer.from(text.slice(2), "hex") },
    serializers: { [BYTEA]: (bytes: Uint8Array): string => `\\x${Buffer.from(bytes).toString("hex")}` },
  });
  await pglite.exec(`create schema if not exists "${options.schema}"; set search_path = "${options.schema}";
    set timezone = 'UTC'`);
  return {
    schema: options.schema,
    ...sqlOn(pglite),
    // One backend runs one transaction at a time, so each is a snapshot already.
    transaction: (work) => pglite.transaction((tx) => work(sqlOn(tx))),
    close: () => pglite.close().finally(unlock),
  };
}

function sqlOn(target: PGlite | Transaction): Sql {
  return {
    query: async <Row>(text: string, params: readonly unknown[] = []): Promise<Row[]> =>
      (await target.query<Row>(text, [...params])).rows,
    async copy(table: string, rows: Buffer): Promise<void> {
      const blob = new Blob([rows as Buffer<ArrayBuffer>]);
      await target.query(`copy ${table} from '/dev/blob' (format binary)`, [], { blob });
    },
  };
}
