import { decimal } from "../../../domain/values/index.js";
import { literal } from "../../../infra/clickhouse/clickhouse.js";
import { type Context, type FactSums, KEPT_FIGURES } from "../audit.js";
import type { Audited } from "../postgres/audit-conditions.js";
import * as inPostgres from "../postgres/audit-facts.js";
import { FIGURE_NAMES } from "../postgres/figure-sums.js";
import { before, inTime } from "./extent.js";
import { figuresIn, fromFacts, inContexts } from "./fact-entries.js";
import type { Source } from "./progress.js";

type Summing = { -readonly [Name in keyof FactSums]: FactSums[Name] };

interface SummedRow extends Pick<FactSums, "settled" | "inWindow"> {
  readonly context: string;
  readonly sequence: number;
  readonly figures: string;
}

export async function knows({ clickhouse, extent }: Source, audited: Audited, customer: string): Promise<boolean> {
  if (await inPostgres.knows(audited, customer)) return true;
  return (
    (await clickhouse.query(`select 1 from events where customer = ${literal(customer)} and ${extent.events} limit 1`))
      .length > 0
  );
}

/** The facts are added up here, since ClickHouse does not notice when a product of two decimals wraps. */
export async function sumFacts(source: Source, audited: Audited, customers: readonly string[]): Promise<Context[]> {
  const { horizon, scope } = audited;
  const { rows, contexts } = await inPostgres.readContexts(audited, customers);
  if (rows.length === 0) return [];
  const byKey = new Map(rows.map(({ key, id }) => [key, contexts.get(id) as Context]));
  const keyed = rows.map(({ key, lane, periodStartUs, periodEndUs }) => ({
    key,
    lane,
    fromUs: periodStartUs,
    toUs: periodEndUs,
  }));
  const query = `select context, sequence, figures, toBool(ifNull(${before(horizon)}, true)) as settled,
    toBool(${inTime(scope.from, scope.to)}) as inWindow ${fromFacts(source, inContexts(keyed))}`;
  for await (const facts of source.clickhouse.stream<SummedRow>(query))
    for (const fact of facts) add(byKey.get(fact.context) as Context, fact);
  return [...new Set(contexts.values())];
}

function add(context: Context, { settled, inWindow, sequence, figures }: SummedRow): void {
  let sums: Summing | undefined = context.sums.find((own) => own.settled === settled && own.inWindow === inWindow);
  if (sums === undefined) {
    const kept = { facts: 0, quantity: 0n, covered: 0n, billable: 0n, cost: 0n, wallet: 0n, credit: 0n };
    sums = { ...kept, settled, inWindow, derived: 0n, sequences: 0n, costSquares: 0n, quantitySquares: 0n };
    context.sums.push(sums);
  }
  const own = figuresIn(figures);
  const signed = (text: string): bigint => (context.sign < 0 ? -decimal(text) : decimal(text));
  const squares = (change: bigint, after: string): bigint => change * (2n * decimal(after) - change);
  for (const name of KEPT_FIGURES) sums[name] += signed(own[FIGURE_NAMES[name]]);
  sums.facts += 1;
  sums.derived += signed(own.derivedQuantity);
  sums.sequences += BigInt(sequence);
  sums.costSquares += squares(signed(own.totalCost), own.cumulativeCost);
  sums.quantitySquares += squares(signed(own.transformedQuantity), own.cumulativeQuantity);
}

export function sequenceBreaks(
  source: Source,
  lane: number,
  lastSequence: number,
  limit: number,
): Promise<{ before: number; sequence: number }[]> {
  return source.clickhouse.query(
    `select * from (
       select sequence, lagInFrame(sequence, 1, 0) over (order by sequence rows 1 preceding) as before
       from (select sequence ${fromFacts(source, `lane = ${lane}`)} union all select toInt64(${lastSequence + 1}))
     ) where sequence != before + 1 order by sequence limit ${limit}`,
  );
}
