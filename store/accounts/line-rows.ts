import { type Account, type Line, lineOf, type Period } from "../../domain/accounts/index.js";
import type { Draw, LineName } from "../../domain/billing/index.js";
import { type Accumulator, type RecordOrder, Windows } from "../../domain/metering/index.js";
import { decimal, formatDecimal } from "../../domain/values/index.js";
import type { Sql } from "../../infra/db/database.js";
import { type Columns, insertRows, selectRows, upsertRows } from "../../infra/db/rows.js";

/** Stored as JSON, with scaled integers as strings. A later release may only add to the end of either. */
type AccumulatorState = [value: string, count: number, order: RecordOrder | null];
type LineState = [
  tally: AccumulatorState,
  windowed: boolean,
  priced: string,
  latestEventUs: number,
  covered: string,
  billable: string,
  counted: string,
  credit: string,
  draws: [grantId: string, amount: string][],
  factCount: number,
  meter: string | null,
  part?: [fromUs: number, toUs: number] | null,
  slices?: [fromUs: number, value: string, count: number, priced: string][],
];

/** Of a row `l` of `lines`. */
export const LATEST_EVENT_US = "(l.state::json->>3)::bigint";

const DRAWS_IN_STATE = 8;

interface LineRow {
  readonly period_id: string;
  readonly id: string;
  readonly name: string;
  readonly quantity: string;
  readonly cost: string;
  readonly state: string;
}

export async function loadLines(sql: Sql, book: number, periods: ReadonlyMap<string, Period>): Promise<void> {
  const rows = await sql.query<LineRow>(
    // Until it has statistics, the planner takes a book for small. `offset 0` keeps it from reading all of one.
    `select l.* from unnest($2::uuid[]) given(id), lateral (
       select period_id, id, name, quantity, cost, state from lines where book = $1 and period_id = given.id offset 0) l
     order by l.id`,
    [book, [...periods.keys()]],
  );
  const windowedLines = new Map<string, Line>();
  for (const row of rows) {
    const [
      tally,
      windowed,
      priced,
      latestEventUs,
      covered,
      billable,
      counted,
      credit,
      draws,
      factCount,
      meter,
      part,
      slices,
    ]: LineState = JSON.parse(row.state);
    const name: LineName = { ...JSON.parse(row.name), meter };
    const line = lineOf(periods.get(row.period_id) as Period, name, row.id);
    const { value, count, order } = accumulatorOf(tally);
    line.tally = {
      value,
      count,
      order,
      windows: windowed ? new Windows() : undefined,
      priced: BigInt(priced),
      latestEventUs,
      slices:
        slices &&
        new Map(slices.map(([us, sum, count, own]) => [us, { value: BigInt(sum), count, priced: BigInt(own) }])),
    };
    line.part = part ? { fromUs: part[0], toUs: part[1] } : null;
    line.emitted = {
      quantity: decimal(row.quantity),
      covered: BigInt(covered),
      billable: BigInt(billable),
      counted: BigInt(counted),
      cost: decimal(row.cost),
      credit: BigInt(credit),
    };
    line.draws = draws.map(([grantId, amount]) => ({ grantId, amount: BigInt(amount) }));
    line.factCount = factCount;
    line.stored = true;
    if (windowed) windowedLines.set(line.id, line);
  }
  if (windowedLines.size > 0) await loadWindows(sql, windowedLines);
}

/** By customer and grant: what these accounts have drawn in the periods that are not loaded. */
export async function loadOtherDraws(sql: Sql, accounts: readonly Account[]): Promise<(Draw & { customer: string })[]> {
  if (accounts.length === 0) return [];
  const rows = await sql.query<{ customer: string; grantId: string; amount: string }>(
    `select customer, draw ->> 0 as "grantId", sum((draw ->> 1)::numeric) as amount
     from periods p, lateral (select state from lines where book = 0 and period_id = p.id offset 0) l,
       json_array_elements(state::json -> ${DRAWS_IN_STATE}) draw
     where book = 0 and customer = any($1::text[]) and id not in (select unnest($2::uuid[])) group by 1, 2`,
    [accounts.map(({ customer }) => customer), accounts.flatMap(({ periods }) => periods.map(({ id }) => id))],
  );
  return rows.map((row) => ({ ...row, amount: BigInt(row.amount) }));
}

async function loadWindows(sql: Sql, lines: ReadonlyMap<string, Line>): Promise<void> {
  const wanted = selectRows([...lines.values()], {
    line_id: ["uuid", (line) => line.id],
    revision: ["int", (line) => line.period.revision],
  });
  const rows = await sql.query<{ line_id: string; index: number; state: string }>(
    `select line_id, index, state from (${wanted.sql}) wanted join line_windows using (line_id, revision)`,
    wanted.params,
  );
  for (const row of rows) {
    lines.get(row.line_id)?.tally.windows?.accumulators.set(row.index, accumulatorOf(JSON.parse(row.state)));
  }
}

export async function saveLines(tx: Sql, book: number, lines: readonly Line[]): Promise<void> {
  const columns: Columns<Line> = {
    book: ["int", () => book],
    period_id: ["uuid", (line) => line.period.id],
    id: ["uuid", (line) => line.id],
    // A line's name never changes, so it is sent once.
    name: ["text", (line) => (line.stored ? "" : nameOf(line))],
    quantity: ["numeric", (line) => formatDecimal(line.emitted.quantity)],
    cost: ["numeric", (line) => formatDecimal(line.emitted.cost)],
    state: ["text", (line) => JSON.stringify(stateOf(line))],
  };
  const update = "quantity = excluded.quantity, cost = excluded.cost, state = excluded.state";
  await insertRows(tx, "lines", lines, columns, `on conflict (book, period_id, id) do update set ${update}`);

  const windows: { line: Line; index: number; accumulator: Accumulator }[] = [];
  for (const line of lines) {
    line.stored = true;
    const own = line.tally.windows;
    if (own === undefined) continue;
    for (const index of own.changed)
      windows.push({ line, index, accumulator: own.accumulators.get(index) as Accumulator });
    own.changed.clear();
  }
  await upsertRows(
    tx,
    "line_windows",
    windows,
    {
      line_id: ["uuid", ({ line }) => line.id],
      revision: ["int", ({ line }) => line.period.revision],
      index: ["int", ({ index }) => index],
    },
    { state: ["text", ({ accumulator }) => JSON.stringify(accumulatorState(accumulator))] },
  );
}

/** The one change to a line's name, which an erasure makes. */
export async function renameLines(tx: Sql, lines: readonly (LineName & Pick<Line, "id" | "period">)[]): Promise<void> {
  const given = selectRows(lines, {
    period_id: ["uuid", ({ period }) => period.id],
    id: ["uuid", ({ id }) => id],
    name: ["text", nameOf],
  });
  await tx.query(
    `update lines l set name = g.name from (${given.sql}) g where l.book = 0 and l.period_id = g.period_id and l.id = g.id`,
    given.params,
  );
}

function nameOf({ key, kind, charge, group, priceFromUs }: LineName): string {
  return JSON.stringify({ key, kind, charge, group, priceFromUs });
}

function stateOf({ tally, emitted, draws, factCount, meter, part }: Line): LineState {
  const state: LineState = [
    accumulatorState(tally),
    tally.windows !== undefined,
    String(tally.priced),
    tally.latestEventUs,
    String(emitted.covered),
    String(emitted.billable),
    String(emitted.counted),
    String(emitted.credit),
    draws.map(({ grantId, amount }) => [grantId, String(amount)]),
    factCount,
    meter,
  ];
  if (part || tally.slices) state.push(part && [part.fromUs, part.toUs]);
  if (tally.slices)
    state.push([...tally.slices].map(([us, own]) => [us, String(own.value), own.count, String(own.priced)]));
  return state;
}

function accumulatorState({ value, count, order }: Accumulator): AccumulatorState {
  return [String(value), count, order ?? null];
}

function accumulatorOf([value, count, order]: AccumulatorState): Accumulator {
  return { value: BigInt(value), count, order: order ?? undefined };
}
