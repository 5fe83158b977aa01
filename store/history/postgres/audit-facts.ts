import { decimal } from "../../../domain/values/index.js";
import { Cursor } from "../../../infra/db/cursor.js";
import type { Context, Reader } from "../audit.js";
import { type Audited, beforeHorizon, inBlocksOf, inScope, windowOf } from "./audit-conditions.js";
import { type KeptRow, keptOf, SUMMED } from "./fact-rows.js";
import { Parameters } from "./parameters.js";

type ContextRow = Omit<Context, "kept" | "sums"> & KeptRow & { key: string; summedIn: number | null };
type SumsRow = KeptRow & {
  id: number;
  settled: boolean;
  inWindow: boolean;
} & Record<"derived" | "sequences" | "costSquares" | "quantitySquares", string>;

export async function knows({ tx }: Audited, customer: string): Promise<boolean> {
  const known = ["accounts", "fact_contexts", "event_blocks"].map(
    (table) => `exists (select from ${table} where customer = $1)`,
  );
  return (await tx.query(`select 1 where ${known.join(" or ")}`, [customer])).length > 0;
}

export function customerSizes({ tx, scope }: Audited): Promise<Reader<{ customer: string; size: number }>> {
  const overlaps = (start: string, end: string): string =>
    `${end} > $2::text::timestamptz and ${start} < $3::text::timestamptz`;
  return Cursor.open<{ customer: string; size: number }>(
    tx,
    "customer_sizes",
    `select customer, count(*) as size from (
       select customer from accounts
       union all select customer from periods where book = 0 and ${overlaps("start_at", "end_at")}
       union all select customer from fact_contexts where ${overlaps("period_start", "period_end")}
     ) held where $1::text is null or customer = $1 group by 1 order by 1`,
    [scope.customer ?? null, ...windowOf(scope)],
  );
}

/** Each context in the scope, with the one that stands for it. None has its `sums` yet. */
export async function readContexts(
  { tx, scope }: Audited,
  customers: readonly string[],
): Promise<{ rows: ContextRow[]; contexts: Map<number, Context> }> {
  const rows = await tx.query<ContextRow>(
    `select c.id, c.key, c.lane, c.kind, c.customer, period_id as "periodId", period_start as "periodStartUs",
            period_end as "periodEndUs", line_id as "lineId", charge, meter, event_code as "eventCode",
            line_kind as "lineKind", "group", c.currency, c.revision, replayed, sign, summed_in as "summedIn",
            facts, ${Object.keys(SUMMED)}
     from fact_contexts c
     left join fact_totals t on t.context_id = c.id
     left join periods p on p.book = 0 and p.customer = any($1::text[]) and p.id = c.period_id
     where c.customer = any($1::text[])
       and greatest(period_end, p.end_at) > $2::text::timestamptz and period_start < $3::text::timestamptz order by c.id`,
    [customers, ...windowOf(scope)],
  );
  /** By id: the context that stands for each. It is the earlier. */
  const contexts = new Map<number, Context>();
  for (const row of rows)
    contexts.set(row.id, contexts.get(row.summedIn ?? 0) ?? { ...row, kept: keptOf(row), sums: [] });
  return { rows, contexts };
}

export async function sumFacts(audited: Audited, customers: readonly string[]): Promise<Context[]> {
  const { tx, horizon, scope } = audited;
  const { rows, contexts } = await readContexts(audited, customers);
  if (contexts.size === 0) return [];

  const params = new Parameters();
  const conditions = [`context_id = any(${params.add([...contexts.keys()], "bigint[]")})`];
  if (scope.from !== undefined) {
    const earliestUs = rows.reduce((earliest, row) => Math.min(earliest, row.periodStartUs), Infinity);
    conditions.push(inBlocksOf(params, "f", { from: earliestUs }));
  }
  const squares = (change: string, after: string): string =>
    `trunc((2 * sign * sum(${change} * ${after}) - sum(${change} * ${change})) * 1e36)`;
  const sums = await tx.query<SumsRow>(
    `select context_id as id, coalesce(${beforeHorizon(params, horizon, "lane", `"offset"`)}, true) as settled,
            ${inScope(params, "f", { from: scope.from, to: scope.to })} as "inWindow", count(*) as facts,
            ${Object.entries(SUMMED).map(([name, column]) => `sign * sum(${column}) as ${name}`)},
            sign * sum(derived_quantity) as derived, sum(sequence) as sequences,
            ${squares("total_cost", "cumulative_cost")} as "costSquares",
            ${squares("transformed_quantity", "cumulative_quantity")} as "quantitySquares"
     from stored_facts f where ${conditions.join(" and ")} group by 1, 2, 3, sign`,
    params.values,
  );
  for (const row of sums) {
    contexts.get(row.id)?.sums.push({
      ...keptOf(row),
      settled: row.settled,
      inWindow: row.inWindow,
      derived: decimal(row.derived),
      sequences: BigInt(row.sequences),
      costSquares: BigInt(row.costSquares),
      quantitySquares: BigInt(row.quantitySquares),
    });
  }
  return [...new Set(contexts.values())];
}

export function sequenceBreaks(
  { tx }: Audited,
  lane: number,
  lastSequence: number,
  limit: number,
): Promise<{ before: number; sequence: number }[]> {
  return tx.query(
    `select * from (
       select sequence, lag(sequence, 1, 0::bigint) over (order by sequence) as before
       from (select sequence from processed_usage_facts where lane = $1 union all select $2::bigint + 1) stored
     ) pairs where sequence <> before + 1 order by sequence limit ${limit}`,
    [lane, lastSequence],
  );
}
