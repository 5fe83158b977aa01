import { isDeepStrictEqual } from "node:util";
import type { Sql } from "../../infra/db/database.js";
import type { RowKind, Rows } from "../history/index.js";
import type { Facilities } from "../needs.js";
import type { ArchiveFile, ArchiveFiles } from "./archive-files.js";
import { NEXT_GENERATION, removeFiles, step } from "./manifest.js";
import { openArchive } from "./open-archive.js";

const ERASED: { readonly [Kind in RowKind]: (row: Rows[Kind]) => Rows[Kind] } = {
  events: (row) => ({ ...row, properties: row.properties && "{}", payload: null, headers: null }),
  facts: (row) => ({ ...row, group: "{}" }),
  replayed: (row) => ({ ...row, group: "{}" }),
};

/**
 * Takes a customer's event properties, payloads, headers and group values out of the archive's files. Call it outside
 * any transaction, after history itself has been erased under `lockArchive`, and again until it has succeeded once.
 * Events from `beforeUs` on keep their properties: they are of cycles that may still be rated again.
 */
export async function eraseFromArchive(runtime: Facilities, customer: string, beforeUs: number): Promise<void> {
  const { db } = runtime;
  const supersede = (): Promise<unknown[]> =>
    step(db, [], (tx) =>
      tx.query(`update archived_months set ${NEXT_GENERATION} where customer = $1 returning month`, [customer]),
    );
  // A run that read the rows before they were erased can now write no file.
  const months = await supersede();
  // No manifest says whose rows a file from before a restore has.
  const holding = `select name, kind, rows from archive_files
    where state = 'leftover' or name in (select file from archive_parts where customer = $1) order by name`;
  const files = await db.query<ArchiveFile>(holding, [customer]);
  if (months.length + files.length === 0) return;
  const archive = await openArchive(runtime);
  await removeFiles(runtime, archive, "state = 'writing'");
  const periods = await db.query<{ id: string }>("select id from periods where book = 0 and customer = $1 and erased", [
    customer,
  ]);
  const erased = new Set<string | null>(periods.map(({ id }) => id));
  const isDue = (row: Rows[RowKind]): boolean =>
    row.customer === customer &&
    (row.timeUs < beforeUs || ("periodId" in row ? erased.has(row.periodId) : row.properties === null));
  for (const file of files) {
    // Under the lock, or two erasures could each write back what the other took out.
    await step(db, [], async (tx) => {
      const standing = await tx.query("select from archive_files where name = $1", [file.name]);
      if (standing.length > 0) await rewrite(archive, file, isDue);
    });
  }
  // A thaw that has read an old file begins again.
  await supersede();
}

/** Under `lockArchive`: a file's rows as history may have them, since an erasure may not have reached the file yet. */
export async function asErased<Kind extends RowKind>(
  tx: Sql,
  kind: Kind,
  rows: readonly Rows[Kind][],
): Promise<readonly Rows[Kind][]> {
  // History has a fact's group only in its context.
  if (kind !== "events") return rows;
  const erasures = await tx.query<{ customer: string; beforeUs: number; unfinished: boolean }>(
    `select customer, before_at as "beforeUs", done < asked as unfinished from erasures where customer = any($1::text[])`,
    [[...new Set(rows.map(({ customer }) => customer))]],
  );
  const byCustomer = new Map(erasures.map((erasure) => [erasure.customer, erasure]));
  return rows.map((row) => {
    const { beforeUs = 0, unfinished = false } = byCustomer.get(row.customer) ?? {};
    const isDue = (row as Rows["events"]).properties === null ? unfinished : row.timeUs < beforeUs;
    return isDue ? ERASED[kind](row) : row;
  });
}

/** The new file takes the old one's name and place at once, so no reader sees both, and a backup's manifest stays right. */
async function rewrite<Kind extends RowKind>(
  archive: ArchiveFiles,
  file: ArchiveFile<Kind>,
  isDue: (row: Rows[Kind]) => boolean,
): Promise<void> {
  const rows: Rows[Kind][] = [];
  let isChanged = false;
  for await (const group of archive.read(file)) {
    for (const row of group) {
      const erased = isDue(row) ? ERASED[file.kind](row) : row;
      isChanged ||= !isDeepStrictEqual(erased, row);
      rows.push(erased);
    }
  }
  if (isChanged) await archive.write(file, await archive.encode(file, rows));
}
