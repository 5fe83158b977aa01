import { decimal, formatDecimal } from "../../../domain/values/index.js";
import type { ClickHouse } from "../../../infra/clickhouse/clickhouse.js";
import type { Database, Sql } from "../../../infra/db/database.js";
import * as inPostgres from "../postgres/take-rows.js";
import type { PublishedRow, RecordRow, ReplayedRow, RowKind, RowScope, Rows } from "../rows.js";
import { ENTRY_COLUMNS } from "./fact-entries.js";
import type { FactEntry } from "./lines.js";
import { inTurn, moveRest } from "./move-rest.js";
import { pagesOf } from "./pages.js";
import { type Source, sourceIn, wholeClickHouse } from "./progress.js";
import { type ContextPart, contextsIn, eventsIn, factsIn, type LinePart, linesIn, replayedIn } from "./row-scopes.js";

const ROWS_PER_GROUP = 20_000;

type Stretched<Row> = Row & { readonly stretch: number };

const READS: { readonly [Kind in RowKind]: (source: Source, scope: RowScope) => AsyncGenerator<Rows[Kind][]> } = {
  events: readEvents,
  facts: readFacts,
  replayed: readReplayed,
};

export async function* read<Kind extends RowKind>(db: Sql, kind: Kind, scope: RowScope): AsyncGenerator<Rows[Kind][]> {
  if (scope.spans.length > 0) yield* READS[kind](await sourceIn(db), scope);
}

/** The tables are sorted by stretch. Read for a few customers at a time, one customer's rows share their files. */
async function* groupsOf(
  clickhouse: ClickHouse,
  table: string,
  where: string,
  scope: RowScope,
): AsyncGenerator<RowScope> {
  const counted = await clickhouse.query<{ customer: string; count: number }>(
    `select customer, count() as count from ${table} where ${where} group by customer order by customer`,
  );
  let [customers, count] = [new Set<string>(), 0];
  for (const [index, own] of counted.entries()) {
    customers.add(own.customer);
    count += own.count;
    if (count < ROWS_PER_GROUP && index < counted.length - 1) continue;
    yield { ...scope, spans: scope.spans.filter(({ customer }) => customers.has(customer)) };
    [customers, count] = [new Set(), 0];
  }
}

function ofCustomers<Owner extends { readonly customer: string }>(all: readonly Owner[], { spans }: RowScope): Owner[] {
  const customers = new Set(spans.map(({ customer }) => customer));
  return all.filter(({ customer }) => customers.has(customer));
}

async function* readEvents({ clickhouse, extent }: Source, scope: RowScope): AsyncGenerator<RecordRow[]> {
  for await (const group of groupsOf(clickhouse, "events", eventsIn(extent, scope), scope)) {
    const pages = pagesOf<Stretched<Omit<RecordRow, "payload">> & { payload: string | null }>(clickhouse, {
      columns: `lane, stretch, customer, offset, time_us as timeUs, arrived_us as arrivedUs, id, type, source, quantity,
        properties, leases, payload, headers`,
      from: "events",
      where: eventsIn(extent, group),
      order: ["lane", "stretch", "customer", "offset"],
    });
    for await (const rows of pages) {
      yield rows.map(({ stretch: _, quantity, payload, ...row }) => ({
        ...row,
        quantity: quantity === null ? null : formatDecimal(decimal(quantity)),
        payload: payload === null ? null : Buffer.from(payload, "base64"),
      }));
    }
  }
}

async function* readFacts({ tx, clickhouse, extent }: Source, scope: RowScope): AsyncGenerator<PublishedRow[]> {
  const contexts = await contextsIn(tx, scope);
  const byKey = new Map(contexts.map((own) => [own.context, own]));
  for await (const group of groupsOf(clickhouse, "facts", factsIn(extent, scope, contexts), scope)) {
    const pages = pagesOf<Stretched<FactEntry> & Pick<PublishedRow, "lane" | "context">>(clickhouse, {
      columns: `lane, stretch, context, ${ENTRY_COLUMNS}`,
      from: "facts",
      where: factsIn(extent, group, ofCustomers(contexts, group)),
      order: ["lane", "stretch", "context", "sequence"],
    });
    for await (const rows of pages)
      yield rows.map(({ stretch: _, ...entry }) => ({ ...(byKey.get(entry.context) as ContextPart), ...entry }));
  }
}

type ShippedEntry = FactEntry &
  Pick<ReplayedRow, "lane" | "eventCode" | "source" | "revision"> &
  Record<"shipment" | "lineId", string>;

/** Lines that are still in Postgres are shipped first, or one could move between the reads of the two. */
async function* readReplayed({ tx, clickhouse }: Source, scope: RowScope): AsyncGenerator<ReplayedRow[]> {
  let lines = await linesIn(tx, scope);
  while (lines.some(({ shipment }) => shipment === null)) {
    await moveRest(tx as Database);
    lines = await linesIn(tx, scope);
  }
  const byKey = new Map(lines.map((line) => [`${line.lineId} ${line.revision}`, line]));
  for await (const group of groupsOf(clickhouse, "replay_facts", replayedIn(scope, lines), scope)) {
    const pages = pagesOf<ShippedEntry>(clickhouse, {
      columns: `shipment, line_id as lineId, revision, lane, event_code as eventCode, source, ${ENTRY_COLUMNS}`,
      from: "replay_facts",
      where: replayedIn(group, ofCustomers(lines, group)),
      order: ["shipment", "lineId", "revision", "sequence"],
    });
    for await (const rows of pages) {
      yield rows.map((entry) => {
        const { shipment: _, ...row } = { ...(byKey.get(`${entry.lineId} ${entry.revision}`) as LinePart), ...entry };
        return row;
      });
    }
  }
}

export async function drop(source: Source, scope: RowScope): Promise<void> {
  if (scope.spans.length === 0) return;
  const { tx, extent } = source;
  await dropWhere(source, "events", eventsIn(extent, scope));
  await dropWhere(source, "facts", factsIn(extent, scope, await contextsIn(tx, scope)));
  await inTurn(tx, async () => {
    await inPostgres.drop(tx, scope, ["replayed"]);
    await dropWhere(source, "replay_facts", replayedIn(scope, await linesIn(tx, scope)));
    return undefined;
  });
}

/**
 * It deletes no row that was thawed later than those it has seen, and sees the archive's lock held after it has looked.
 * So a delete that arrives after its transaction has ended cannot take what a thaw has put back since.
 */
async function dropWhere({ tx, clickhouse }: Source, table: string, where: string): Promise<void> {
  const [seen] = await clickhouse.query<{ count: number; latestUs: number }>(
    `select count() as count, max(thawed_us) as latestUs from ${table} where ${where}`,
  );
  if (!seen?.count) return;
  await tx.query("select");
  await clickhouse.command(
    `delete from ${table} where ${where} and thawed_us <= ${seen.latestUs} settings lightweight_deletes_sync = 2`,
  );
}

/** A delete only hides its rows until their part is merged, which an old part never is. */
export async function reclaim(sql: Sql): Promise<void> {
  const clickhouse = await wholeClickHouse(sql);
  for (const table of ["events", "facts", "replay_facts"])
    await clickhouse.command(`alter table ${table} apply deleted mask settings mutations_sync = 0`);
}
