import { isDeepStrictEqual } from "node:util";
import { MeterlineError } from "../../domain/values/index.js";
import type { RowKind, Rows } from "../history/index.js";
import type { Facilities } from "../needs.js";
import type { ArchiveFile, ArchiveFiles } from "./archive-files.js";
import { dropMonths } from "./drop-months.js";
import { CLAIM, type Claim, NEXT_GENERATION, removeFiles, Superseded, step } from "./manifest.js";
import { openArchive } from "./open-archive.js";

const MAX_ATTEMPTS = 3;

const ERASED: { readonly [Kind in RowKind]: (row: Rows[Kind]) => Rows[Kind] } = {
  events: (row) => ({ ...row, properties: row.properties && "{}", payload: null, headers: null }),
  facts: (row) => ({ ...row, group: "{}" }),
  replayed: (row) => ({ ...row, group: "{}" }),
};

/**
 * Takes a customer's event properties, payloads, headers and group values out of the archive's files. Call it outside
 * any transaction, after history itself has been erased under `lockArchive`, and again until it has succeeded once.
 * Give it the erasure's `beforeUs`: later rows are of cycles that may still be rated again.
 */
export async function eraseFromArchive(runtime: Facilities, customer: string, beforeUs = Infinity): Promise<void> {
  const { db } = runtime;
  // A run that read the rows before they were erased can now write no file.
  const months = await step(db, [], (tx) =>
    tx.query(`update archived_months set ${NEXT_GENERATION} where customer = $1 returning month`, [customer]),
  );
  // No manifest says whose rows a file from before a restore has.
  const holding = `select name, kind, rows from archive_files
    where state = 'leftover' or name in (select file from archive_parts where customer = $1) order by name`;
  const files = await db.query<ArchiveFile>(holding, [customer]);
  if (months.length + files.length === 0) return;
  const archive = await openArchive(runtime);
  await removeFiles(runtime, archive, "state = 'writing'");
  for (const file of files) {
    // Under the lock, or two erasures could each write back what the other took out.
    await step(db, [], async (tx) => {
      const standing = await tx.query("select from archive_files where name = $1", [file.name]);
      if (standing.length > 0)
        await rewrite(archive, file, (row) => row.customer === customer && row.timeUs < beforeUs);
    });
  }
  await dropThawed(runtime, customer);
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

/** A thaw may have put rows of the old files back since history was erased. */
async function dropThawed(runtime: Facilities, customer: string): Promise<void> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    const claims = await step(runtime.db, [], (tx) =>
      tx.query<Claim>(
        `update archived_months m set state = 'leaving', ${NEXT_GENERATION}
         where customer = $1 and cut_id is not null and state <> 'archived' returning ${CLAIM}`,
        [customer],
      ),
    );
    try {
      if (claims.length > 0) await dropMonths(runtime, claims);
      return;
    } catch (error) {
      if (!(error instanceof Superseded)) throw error;
    }
  }
  throw new MeterlineError("unavailable", "The customer's archived months are in use. Try again.");
}
