import { formatInstant, grouped } from "../../domain/values/index.js";
import { builder, instant } from "../../infra/db/builder.js";
import type { Sql } from "../../infra/db/database.js";
import { insertRows, selectRows } from "../../infra/db/rows.js";
import {
  historyIn,
  isInClickHouse,
  type RevisedPeriod,
  ROW_KINDS,
  type RowKind,
  type RowScope,
  type Rows,
  readPeriodDays,
  readProgress,
  readStoredSequences,
} from "../history/index.js";
import type { Facilities } from "../needs.js";
import type { ArchiveFile, ArchiveFiles } from "./archive-files.js";
import type { DueMonth } from "./due-months.js";
import { CLAIM, type Claim, filesOf, NEXT_GENERATION, onMonths, removeFiles, Superseded, step } from "./manifest.js";
import { thawing } from "./thaw.js";

/** A file's rows are in memory. */
const MAX_FILE_ROWS = 100_000;
const MAX_FILE_TEXT = 32 * 1024 * 1024;

type Cut = Omit<RowScope, "spans">;

/** A month, with the bounds of what its files have so far. They are null where it has none. */
interface Begun extends Claim, Cut {
  readonly untilUs: number | null;
  readonly revision: number | null;
  readonly accountRevision: number;
}

interface Part {
  readonly file: string;
  readonly customer: string;
  readonly rows: number;
  readonly fromUs: number;
}

export interface Written {
  readonly claims: readonly Claim[];
  readonly files: readonly ArchiveFile[];
}

/** Adds to the archive the rows that it lacks of some customers' one month, and leaves the month `leaving`. */
export async function writeMonths(
  runtime: Facilities,
  archive: ArchiveFiles,
  due: readonly DueMonth[],
): Promise<Written> {
  const { db } = runtime;
  const { monthUs } = due[0] as DueMonth;
  const wasInClickHouse = await isInClickHouse(db);
  const { begun, cut } = await step(db, [], (tx) => begin(tx, due));
  const claims = [...begun.values()];
  const spans = due.map(({ customer, untilUs }) => {
    const own = begun.get(customer) as Begun;
    if (untilUs < (own.untilUs ?? 0)) throw new Superseded();
    return { customer, fromUs: monthUs, toUs: untilUs, revision: own.accountRevision };
  });
  const scope = { spans, ...cut };
  // Rows that were thawed are dropped on the strength of these.
  for (const file of await filesOf(db, claims)) await archive.fetch(file);
  const keepDays = await thawing(runtime, () =>
    db.transaction(async (tx) => readPeriodDays(historyIn(tx), await periodsIn(tx, scope)), { snapshot: true }),
  );

  const [files, parts]: [ArchiveFile[], Part[]] = [[], []];
  try {
    for (const kind of ROW_KINDS) {
      for await (const rows of newRows(historyIn(db).rows.read(kind, scope), kind, begun)) {
        const file = { name: archive.newName(kind, monthUs), kind, rows: rows.length };
        files.push(file);
        await store(runtime, archive, claims, file, await archive.encode(file, rows));
        for (const [customer, own] of grouped(rows, (row) => row.customer)) {
          const fromUs = own.reduce((us, { timeUs }) => Math.min(us, timeUs), Infinity);
          parts.push({ file: file.name, customer, rows: own.length, fromUs });
        }
      }
    }
    return await step(db, claims, async (tx) => {
      // A migration empties the tables that were being read.
      if (wasInClickHouse !== (await isInClickHouse(tx))) throw new Superseded();
      await keepFiles(tx, files, parts, monthUs);
      await keepDays(tx);
      return { files, claims: await markLeaving(tx, scope, parts) };
    });
  } catch (error) {
    // Where this fails too, the next run deletes them.
    const names = files.map(({ name }) => name);
    await removeFiles(runtime, archive, "state = 'writing' and name = any($1::text[])", [names]).catch(() => undefined);
    throw error;
  }
}

/** Only what is both rated and stored may go: a recovery rates the rest from history. */
async function begin(tx: Sql, due: readonly DueMonth[]): Promise<{ begun: Map<string, Begun>; cut: Cut }> {
  await insertRows(
    tx,
    "archived_months",
    due,
    { customer: ["text", ({ customer }) => customer], month: ["timestamptz", ({ monthUs }) => formatInstant(monthUs)] },
    `on conflict (customer, month) do update set ${NEXT_GENERATION}`,
  );
  const rows = await onMonths<Begun>(
    tx,
    due,
    (own) => `select ${CLAIM}, until_at as "untilUs", m.revision, a.revision as "accountRevision",
        to_json(offsets) as offsets, to_json(sequences) as sequences
      from archived_months m join accounts a using (customer) left join archive_cuts c on c.id = cut_id where ${own}`,
  );
  const offsets = (await readProgress(tx)).map(({ rated, stored }) => Math.min(rated, stored));
  const sequences = await readStoredSequences(tx);
  return { begun: new Map(rows.map((row) => [row.customer, row])), cut: { offsets, sequences } };
}

function periodsIn(tx: Sql, { spans }: RowScope): Promise<RevisedPeriod[]> {
  const given = selectRows(spans, {
    customer: ["text", ({ customer }) => customer],
    from_at: ["timestamptz", ({ fromUs }) => formatInstant(fromUs)],
    to_at: ["timestamptz", ({ toUs }) => formatInstant(toUs)],
  });
  return tx.query<RevisedPeriod>(
    `select p.* from (${given.sql}) s, lateral (
       select id, customer, revision from periods
       where book = 0 and customer = s.customer and end_at > s.from_at and start_at < s.to_at offset 0) p`,
    given.params,
  );
}

const IS_IN_FILES: { readonly [Kind in RowKind]: (row: Rows[Kind], month: Begun) => boolean } = {
  events: ({ lane, offset }, { offsets }) => offset < (offsets[lane] ?? 0),
  facts: ({ lane, sequence }, { sequences }) => sequence <= (sequences[lane] ?? 0),
  replayed: (row, { revision }) => row.revision <= (revision ?? 0),
};

/** Those that no file has, a file's worth at a time. */
async function* newRows<Kind extends RowKind>(
  batches: AsyncIterable<Rows[Kind][]>,
  kind: Kind,
  begun: ReadonlyMap<string, Begun>,
): AsyncGenerator<Rows[Kind][]> {
  let [rows, text]: [Rows[Kind][], number] = [[], 0];
  for await (const batch of batches) {
    for (const row of batch) {
      const month = begun.get(row.customer) as Begun;
      if (row.timeUs < (month.untilUs ?? 0) && IS_IN_FILES[kind](row, month)) continue;
      rows.push(row);
      if ("properties" in row) text += (row.properties ?? row.payload)?.length ?? 0;
      if (rows.length < MAX_FILE_ROWS && text < MAX_FILE_TEXT) continue;
      yield rows;
      [rows, text] = [[], 0];
    }
  }
  if (rows.length > 0) yield rows;
}

/** The file is named in the database before it exists, and is written only while it is. So none is ever unknown. */
async function store(
  { db, clock }: Facilities,
  archive: ArchiveFiles,
  claims: readonly Claim[],
  file: ArchiveFile,
  bytes: Uint8Array,
): Promise<void> {
  const row = { ...file, state: "writing", created_at: instant(clock.nowUs()) };
  await builder(db).insertInto("archive_files").values(row).execute();
  await step(db, claims, async (tx) => {
    if ((await tx.query("select from archive_files where name = $1", [file.name])).length === 0) throw new Superseded();
    await archive.write(file, bytes);
  });
}

async function keepFiles(
  tx: Sql,
  files: readonly ArchiveFile[],
  parts: readonly Part[],
  monthUs: number,
): Promise<void> {
  const kept = await tx.query("update archive_files set state = 'kept' where name = any($1::text[]) returning name", [
    files.map(({ name }) => name),
  ]);
  if (kept.length < files.length) throw new Superseded();
  await insertRows(tx, "archive_parts", parts, {
    customer: ["text", ({ customer }) => customer],
    month: ["timestamptz", () => formatInstant(monthUs)],
    file: ["text", ({ file }) => file],
    rows: ["bigint", ({ rows }) => rows],
  });
}

function markLeaving(tx: Sql, { spans, offsets, sequences }: RowScope, parts: readonly Part[]): Promise<Claim[]> {
  const partsOf = grouped(parts, ({ customer }) => customer);
  const firstOf = (own?: readonly Part[]): string | null =>
    own ? formatInstant(Math.min(...own.map(({ fromUs }) => fromUs))) : null;
  const given = selectRows(spans, {
    customer: ["text", ({ customer }) => customer],
    month: ["timestamptz", ({ fromUs }) => formatInstant(fromUs)],
    from_at: ["timestamptz", ({ customer }) => firstOf(partsOf.get(customer))],
    until_at: ["timestamptz", ({ toUs }) => formatInstant(toUs)],
    revision: ["int", ({ revision }) => revision],
  });
  return tx.query<Claim>(
    `with cut as (insert into archive_cuts (offsets, sequences) values ($6::bigint[], $7::bigint[]) returning id)
     update archived_months m set state = 'leaving', ${NEXT_GENERATION}, from_at = least(m.from_at, s.from_at),
       until_at = s.until_at, revision = s.revision, cut_id = cut.id
     from (${given.sql}) s, cut where m.customer = any($1::text::text[]) and m.customer = s.customer and m.month = s.month
     returning ${CLAIM}`,
    [...given.params, offsets, sequences],
  );
}
