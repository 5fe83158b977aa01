import type { Sql } from "../../infra/db/database.js";
import { historyIn, type RowKind, type Rows, readProgress, readStoredSequences } from "../history/index.js";
import type { ArchiveFile } from "./archive-files.js";
import { NEXT_GENERATION, step } from "./manifest.js";
import { openArchive } from "./open-archive.js";
import type { Thawer } from "./thaw.js";

type Known = { readonly [Kind in RowKind]: (row: Rows[Kind]) => boolean };

/**
 * For a restored database that has the ledger's list of files, before anything is rated again. A history that was not
 * restored with it lacks what has been archived since the backup. So those files' rows come back, as far as the backup
 * knows them. The others are made again from the log, and the next run archives them all anew.
 */
export async function restoreArchive(runtime: Thawer): Promise<void> {
  const { db } = runtime;
  await db.query(
    `update archived_months set state = 'thawing', ${NEXT_GENERATION} where state = 'live' and cut_id is not null`,
  );
  const later = await db.query<ArchiveFile>(
    `select name, kind, rows from archive_files
     where state = 'kept' and not exists (select from archive_parts where file = name) order by name`,
  );
  if (later.length === 0) return;
  const archive = await openArchive(runtime);
  const known = await readKnown(db);
  async function putBack<Kind extends RowKind>(file: ArchiveFile<Kind>): Promise<void> {
    for await (const rows of archive.read(file))
      await step(db, [], (tx) => historyIn(tx).rows.put(file.kind, rows.filter(known[file.kind])));
  }
  for (const file of later) {
    await putBack(file);
    await db.query("update archive_files set state = 'leftover' where name = $1", [file.name]);
  }
}

async function readKnown(db: Sql): Promise<Known> {
  const lanes = await readProgress(db);
  const sequences = await readStoredSequences(db);
  const revisions = await db.query<{ customer: string; revision: number }>(
    "select customer, revision from accounts where revision > 0",
  );
  const revisionOf = new Map(revisions.map(({ customer, revision }) => [customer, revision]));
  return {
    events: ({ lane, offset }) => offset < (lanes[lane]?.stored ?? 0),
    facts: ({ lane, sequence }) => sequence <= (sequences[lane] ?? 0),
    replayed: ({ customer, revision }) => revision <= (revisionOf.get(customer) ?? 0),
  };
}
