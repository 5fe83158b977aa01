import { identityKey } from "../../../domain/events/index.js";
import { decimal, formatDecimal, type Interval } from "../../../domain/values/index.js";
import { among } from "../../../infra/clickhouse/clickhouse.js";
import { FIGURES, type FigureName, OUTCOMES } from "../../../infra/codecs/fact-figures.js";
import type { Sql } from "../../../infra/db/database.js";
import { columnOf, type FactRow } from "../postgres/fact-rows.js";
import { around } from "./extent.js";
import type { FactEntry } from "./lines.js";
import type { Source } from "./progress.js";

export const ENTRY_COLUMNS = "sequence, offset, time_us as timeUs, id as eventId, figures";

export interface ContextEntry extends FactEntry {
  readonly context: string;
}

/** A context, and its period, within which its facts are dated. */
export interface KeyedContext extends Interval {
  readonly key: string;
  readonly lane: number;
}

export const KEYED = `c.key, c.lane, c.period_start as "fromUs", c.period_end as "toUs"`;

/** The end of a `select` of stored facts. `final` leaves one row of those that were inserted more than once. */
export function fromFacts({ extent }: Source, where: string): string {
  return `from facts final where ${where} and ${extent.facts}`;
}

export function inContexts(contexts: readonly KeyedContext[]): string {
  return `${among(
    "lane",
    contexts.map(({ lane }) => lane),
  )} and ${among(
    "context",
    contexts.map(({ key }) => key),
  )} and ${around(contexts)}`;
}

export function figuresIn(text: string): Record<FigureName, string> {
  const given = text.split(",");
  const figures = {} as Record<FigureName, string>;
  FIGURES.forEach(([name, implied], place) => {
    figures[name] = given[place + 1] || (implied ? figures[implied] : "0");
  });
  return figures;
}

const COLUMNS = FIGURES.map(([name]) => [name, columnOf(name)] as const);

/** The columns of a fact's row that come from its entry. */
export function columnsOf({ sequence, offset, timeUs, eventId, figures }: FactEntry): FactRow {
  const amounts = figuresIn(figures);
  return {
    ...Object.fromEntries(COLUMNS.map(([name, column]) => [column, amounts[name]])),
    accrued_amount: formatDecimal(decimal(amounts.totalCost) - decimal(amounts.walletDebitAmount)),
    quota_outcome: OUTCOMES[Number(figures[0])],
    sequence,
    offset,
    event_time: timeUs,
    raw_event_id: eventId,
  };
}

/** Each entry with its context, as a row of `processed_usage_facts`. */
export async function factRowsOf(tx: Sql, entries: readonly ContextEntry[]): Promise<FactRow[]> {
  const rows = await tx.query<FactRow & Record<"key" | "customer" | "source" | "event_code", string>>(
    `select c.*, c.id as context_id, customer as external_customer_id, plan as plan_id, meter as meter_id,
            charge as charge_id, e.instance_id, e.id as environment_id
     from fact_contexts c, environment e where key = any($1::uuid[])`,
    [[...new Set(entries.map(({ context }) => context))]],
  );
  const contexts = new Map(rows.map((row) => [row.key, row]));
  return entries.flatMap((entry) => {
    const context = contexts.get(entry.context);
    if (context === undefined) return [];
    const { customer, source, event_code: type } = context;
    const id = `${context.epoch}-${context.lane}-${entry.sequence}`;
    const key =
      entry.eventId === null || source === null || type === null
        ? id
        : identityKey({ customer, source, type, id: entry.eventId });
    return { ...context, ...columnsOf(entry), fact_id: id, idempotency_key: key };
  });
}
