import type { Interval } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import type { LinePlace, OfPeriods } from "../totals.js";
import { DAILY_FIGURES, DAILY_KEY, daysInBlocks, differingDays, type FoundDays } from "./audit-days.js";
import { SUMMED } from "./fact-rows.js";
import { OF_PERIODS } from "./read-totals.js";

const FIGURES = ["facts", ...Object.keys(SUMMED)];
const SUMS = [
  "count(*) as facts",
  ...Object.entries(SUMMED).map(([name, column]) => `sum(sign * ${column}) as ${name}`),
];

/** The sums of the facts that the context `c` keeps, added up anew. */
const ADDED_UP = `lateral (select ${SUMS} from processed_usage_facts
  where context_id = any(array(select id from fact_contexts where summed_in = c.id) || c.id))`;

export async function rebuild(tx: Sql, { customers, periodIds }: OfPeriods): Promise<void> {
  const contexts = `array(select id from (${OF_PERIODS}) c)`;
  await tx.query(`delete from fact_totals where context_id = any(${contexts})`, [customers, periodIds]);
  await tx.query(
    `insert into fact_totals (context_id, ${FIGURES})
     select c.id, f.* from (${OF_PERIODS}) c, ${ADDED_UP} f where f.facts > 0`,
    [customers, periodIds],
  );
}

/** Each statement adds the differences that it sees, so the fact sink may add to the same rows meanwhile. */
export async function mend(tx: Sql, lines: readonly LinePlace[], days: Partial<Interval> | undefined): Promise<void> {
  await tx.query("select pg_advisory_xact_lock(hashtext(current_schema() || ' mends sums'))");
  for (const { customer, periodId, lineId } of lines) {
    await tx.query(
      `insert into fact_totals (context_id, ${FIGURES})
       select c.id, ${FIGURES.map((name) => `coalesce(f.${name}, 0) - coalesce(t.${name}, 0)`)}
       from fact_contexts c left join fact_totals t on t.context_id = c.id
       cross join ${ADDED_UP} f
       where c.customer = $1 and c.period_id = $2 and c.summed_in is null and c.line_id is not distinct from $3::uuid
       on conflict (context_id) ${addingTo("fact_totals", FIGURES)}`,
      [customer, periodId, lineId],
    );
  }
  if (days !== undefined) await mendDays(tx, daysInBlocks({ from: days.fromUs, to: days.toUs }));
}

export async function mendDays(tx: Sql, found: FoundDays): Promise<void> {
  await tx.query(
    `insert into daily_totals (${DAILY_KEY}, ${DAILY_FIGURES})
     select ${DAILY_KEY}, ${DAILY_FIGURES.map((name) => `${name} - kept_${name}`)} from (${differingDays(found)}) differing
     on conflict (${DAILY_KEY}) ${addingTo("daily_totals", DAILY_FIGURES)}`,
    found.params,
  );
}

export function addingTo(table: string, columns: readonly string[]): string {
  return `do update set ${columns.map((name) => `${name} = ${table}.${name} + excluded.${name}`)}`;
}
