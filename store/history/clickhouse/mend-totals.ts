import {
  DAY_US,
  decimal,
  formatDecimal,
  formatInstant,
  grouped,
  type Interval,
  sumOf,
} from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import { type Columns, insertRows } from "../../../infra/db/rows.js";
import { type AuditScope, KEPT_FIGURES } from "../audit.js";
import { holdFactSink } from "../fact-sums.js";
import { daysOf, type FoundDays } from "../postgres/audit-days.js";
import { mendDays } from "../postgres/mend-totals.js";
import { OF_PERIODS } from "../postgres/read-totals.js";
import type { LinePlace, OfPeriods } from "../totals.js";
import { inTime } from "./extent.js";
import { fromFacts, KEYED, type KeyedContext } from "./fact-entries.js";
import { type Source, sourceIn } from "./progress.js";
import { DAY_OF, type Sums, withSums } from "./read-facts.js";

export function rebuild(source: Source, { customers, periodIds }: OfPeriods): Promise<void> {
  return addUp(source, OF_PERIODS, [customers, periodIds]);
}

/** The two databases share no snapshot, so the fact sink waits meanwhile. */
export async function mend(tx: Sql, lines: readonly LinePlace[], days: Partial<Interval> | undefined): Promise<void> {
  await holdFactSink(tx);
  const source = await sourceIn(tx);
  const ofLine = `select id from fact_contexts
    where customer = $1 and period_id = $2 and summed_in is null and line_id is not distinct from $3::uuid`;
  for (const { customer, periodId, lineId } of lines) await addUp(source, ofLine, [customer, periodId, lineId]);
  if (days !== undefined) await mendDays(tx, await foundDays(source, { from: days.fromUs, to: days.toUs }));
}

/** Replaces the sums that these contexts keep. */
async function addUp(source: Source, keepers: string, params: readonly unknown[]): Promise<void> {
  const { tx } = source;
  const ids = (await tx.query<{ id: number }>(`select id from (${keepers}) c`, params)).map(({ id }) => id);
  const contexts = await tx.query<KeyedContext & { sign: number; keeper: number }>(
    `select ${KEYED}, sign, coalesce(summed_in, id) as keeper from fact_contexts c
     where id = any($1::bigint[]) or summed_in = any($1::bigint[])`,
    [ids],
  );
  const families = grouped(await withSums(source, contexts), ({ keeper }) => keeper);
  const columns: Columns<readonly [number, readonly Sums[]]> = {
    context_id: ["bigint", ([id]) => id],
    facts: ["bigint", ([, own]) => own.reduce((count, { facts }) => count + facts, 0)],
    ...Object.fromEntries(
      KEPT_FIGURES.map((name) => [name, ["numeric", ([, own]) => formatDecimal(sumOf(own, (sums) => sums[name]))]]),
    ),
  };
  await tx.query("delete from fact_totals where context_id = any($1::bigint[])", [ids]);
  await insertRows(tx, "fact_totals", [...families], columns);
}

interface ContextDay extends Readonly<Record<"context" | "quantity" | "cost", string>> {
  readonly day: number;
  readonly facts: number;
}

const DAILY = `lane, currency, coalesce(meter, '') as meter, coalesce(plan, '') as plan, catalog_version,
  coalesce(charge, '') as charge, event_code is not null as caused`;

export async function foundDays(source: Source, scope: AuditScope): Promise<FoundDays> {
  const [fromUs, toUs] = [
    Math.floor((scope.from ?? 0) / DAY_US) * DAY_US,
    scope.to && Math.ceil(scope.to / DAY_US) * DAY_US,
  ];
  const days = new Map<string, { key: object; facts: number; quantity: bigint; cost: bigint }>();
  const query = `select context, ${DAY_OF} as day, count() as facts, sum(transformed_quantity) as quantity, sum(total_cost) as cost
    ${fromFacts(source, inTime(fromUs, toUs))} group by context, day`;
  for await (const rows of source.clickhouse.stream<ContextDay>(query)) {
    const byKey = grouped(rows, ({ context }) => context);
    const contexts = await source.tx.query<{ key: string; sign: number }>(
      `select key, sign, ${DAILY} from fact_contexts where key = any($1::uuid[])`,
      [[...byKey.keys()]],
    );
    for (const { key: context, sign, ...daily } of contexts) {
      for (const row of byKey.get(context) ?? []) {
        const key = { ...daily, day: formatInstant(row.day) };
        const sums = days.get(JSON.stringify(key)) ?? { key, facts: 0, quantity: 0n, cost: 0n };
        days.set(JSON.stringify(key), sums);
        sums.facts += row.facts;
        sums.quantity += BigInt(sign) * decimal(row.quantity);
        sums.cost += BigInt(sign) * decimal(row.cost);
      }
    }
  }
  const found = [...days.values()].map(({ key, facts, quantity, cost }) => ({
    ...key,
    facts,
    quantity: formatDecimal(quantity),
    cost: formatDecimal(cost),
  }));
  return {
    sql: "select * from json_populate_recordset(null::daily_totals, $3::text::json)",
    params: [...daysOf(scope), JSON.stringify(found)],
  };
}
