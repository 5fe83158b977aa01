import { gaugesIn, type Level } from "../../domain/billing/index.js";
import type { CatalogHistory } from "../../domain/catalog/index.js";
import type { LevelBook } from "../../domain/gauges/index.js";
import { type Basis, covers, type Span } from "../../domain/replay/index.js";
import type { Sql } from "../../infra/db/database.js";
import { NEXT_AT, readAround, readOver, relink, saveLevels } from "./level-rows.js";
import { breakSeals } from "./seals.js";
import { readExtents, remind, storedLevels } from "./stored-levels.js";

/** Of a live row `l`: whether the replay has a say over its time. */
const inSpans = (book: number): string => `exists (
  select from replay_accounts r, json_array_elements(r.basis -> 'spans') span
  where r.book = ${book} and r.customer = l.customer
    and extract(epoch from l.set_at) * 1e6 >= (span ->> 0)::numeric and extract(epoch from l.set_at) * 1e6 < (span ->> 1)::numeric)`;

const edgeOf = (book: number, column: "from_at" | "to_at", customer: string): string =>
  `(select ${column} from replay_accounts where book = ${book} and customer = ${customer})`;

/** The levels as they will be once a job is promoted: its own within its spans, and the live ones outside them. */
export function replayedLevels(tx: Sql, book: number, bases: ReadonlyMap<string, Basis>): LevelBook {
  const isOwn = ({ event }: Level): boolean => covers(bases.get(event.customer)?.spans ?? [], event.timeUs);
  // A live row ends where the live books have its next, which the job may have voided or put another before.
  const rows = `select * from (
      select customer, gauge, resource, set_at, value, event, ${NEXT_AT} as until_at from (
        select * from gauge_levels where book = ${book} and customer = q.customer and until_at >= q.from_at
        union all select * from gauge_levels l where book = 0 and customer = q.customer
          and until_at >= least(q.from_at, ${edgeOf(book, "from_at", "q.customer")}) and not ${inSpans(book)}
          and not exists (
            select from gauge_levels n where n.book = ${book} and n.customer = l.customer and n.gauge = l.gauge
              and n.resource = l.resource and n.set_at > l.set_at and n.set_at < q.from_at offset 0)) merged
      where set_at < q.to_at
    ) linked where until_at > q.from_at`;
  // These decide only the facts of single events, so live levels between two spans are not searched for.
  const near = [
    `l.book = ${book}`,
    `l.book = 0 and l.set_at < ${edgeOf(book, "from_at", "g.customer")}`,
    `l.book = 0 and l.set_at >= ${edgeOf(book, "to_at", "g.customer")}`,
  ];
  return {
    around: (levels) => readAround(tx, levels, near),
    save: (levels) => saveLevels(tx, book, levels.filter(isOwn)),
    over: (queries, visit) => readOver(tx, queries, rows, visit),
    extents: (from) => readExtents(tx, from, rows),
    remind: async () => undefined,
  };
}

/** Under the accounts' locks: puts a job's levels in the place of the live ones within its spans. */
export async function publishLevels(
  tx: Sql,
  catalogs: CatalogHistory,
  book: number,
  promoted: ReadonlyMap<string, Basis>,
): Promise<void> {
  if (promoted.size === 0 || gaugesIn(catalogs.versions).size === 0) return;
  const customers = [...promoted.keys()];
  const from = new Map([...promoted].map(([customer, { spans }]) => [customer, (spans[0] as Span)[0]]));
  await tx.query(
    `delete from gauge_levels l where book = 0 and customer = any($1::text[])
       and until_at >= ${edgeOf(book, "from_at", "l.customer")} and ${inSpans(book)}`,
    [customers],
  );
  await tx.query("update gauge_levels set book = 0 where book = $1 and customer = any($2::text[])", [book, customers]);
  await relink(tx, from);
  await breakSeals(tx, from);
  const extents = await storedLevels(tx).extents(from);
  await remind(tx, new Map([...extents].map(([customer, { fromUs }]) => [customer, fromUs])));
}
