import type { Fact, QuotaOutcome } from "../../domain/facts/fact.js";
import { type Decimal, decimal, formatDecimal } from "../../domain/values/decimal.js";
import { parseInstant } from "../../domain/values/instant.js";
import { CopyWriter } from "../../infra/db/copy-writer.js";
import type { Sql } from "../../infra/db/database.js";
import { type Columns, insertRows } from "../../infra/db/rows.js";
import { contextName, type FactContexts } from "./fact-contexts.js";

const COLUMNS = `context_id, sequence, event_time, "offset", quota_outcome, raw_event_id, raw_quantity, derived_quantity,
  transformed_quantity, billable_overflow, pricing_quantity, cumulative_quantity, quota_consumed, unit_cost, total_cost,
  cumulative_cost, wallet_debit_amount, credit_amount`;
const COLUMN_COUNT = COLUMNS.split(",").length;
const OUTCOMES: Readonly<Record<QuotaOutcome, number>> = {
  none: 0,
  fullyCovered: 1,
  partialOverflow: 2,
  softOverage: 3,
};

/** Sums over facts that share a context, or a day, a currency and a meter. `fact` is the first of them. */
interface Sums {
  readonly fact: Fact;
  id: number;
  facts: number;
  quantity: Decimal;
  covered: Decimal;
  billable: Decimal;
  cost: Decimal;
  wallet: Decimal;
  credit: Decimal;
}

/** Stores one lane's facts, and adds them to the sums that invoices and charts read. Returns the contexts' ids. */
export async function storeFacts(
  tx: Sql,
  contexts: FactContexts,
  facts: readonly Fact[],
): Promise<Map<string, number>> {
  const byContext = new Map<string, Sums>();
  const byDay = new Map<string, Sums>();
  const contextOf = facts.map((fact) => {
    const signed = (text: string): Decimal => (fact.sign === 1 ? decimal(text) : -decimal(text));
    const [quantity, cost] = [signed(fact.transformedQuantity), signed(fact.totalCost)];
    add(byDay, `${fact.eventTime.slice(0, 10)}${fact.currency}${fact.meterId ?? ""}`, fact, quantity, cost);
    const sums = add(byContext, contextName(fact), fact, quantity, cost);
    sums.covered += fact.quotaConsumed === fact.transformedQuantity ? quantity : signed(fact.quotaConsumed);
    sums.billable += fact.billableOverflow === fact.transformedQuantity ? quantity : signed(fact.billableOverflow);
    sums.wallet += signed(fact.walletDebitAmount);
    sums.credit += signed(fact.creditAmount);
    return sums;
  });
  const ids = await contexts.idsOf(
    tx,
    [...byContext].map(([name, { fact }]) => [name, fact] as const),
  );
  for (const [name, sums] of byContext) sums.id = ids.get(name) as number;

  const rows = new CopyWriter(facts.length * 256);
  for (const [index, fact] of facts.entries()) writeRow(rows, (contextOf[index] as Sums).id, fact);
  await tx.copy(`facts (${COLUMNS})`, rows.finish());
  await addInto(tx, "fact_totals", byContext, { context_id: ["bigint", ({ id }) => id] }, [
    "quantity",
    "covered",
    "billable",
    "cost",
    "wallet",
    "credit",
  ]);
  await addInto(
    tx,
    "daily_totals",
    byDay,
    {
      day: ["timestamptz", ({ fact }) => `${fact.eventTime.slice(0, 10)}T00:00:00Z`],
      lane: ["int", ({ fact }) => fact.lane],
      currency: ["text", ({ fact }) => fact.currency],
      meter: ["text", ({ fact }) => fact.meterId ?? ""],
    },
    ["quantity", "cost"],
  );
  return ids;
}

function add(all: Map<string, Sums>, name: string, fact: Fact, quantity: Decimal, cost: Decimal): Sums {
  let sums = all.get(name);
  if (sums === undefined) {
    sums = { fact, id: 0, facts: 0, quantity: 0n, covered: 0n, billable: 0n, cost: 0n, wallet: 0n, credit: 0n };
    all.set(name, sums);
  }
  sums.facts += 1;
  sums.quantity += quantity;
  sums.cost += cost;
  return sums;
}

/** A quantity that repeats the one before it, and an amount of 0, are stored as null. */
function writeRow(rows: CopyWriter, contextId: number, fact: Fact): void {
  rows
    .row(COLUMN_COUNT)
    .bigint(contextId)
    .bigint(fact.sequence)
    .instant(parseInstant(fact.eventTime) as number);
  rows.bigint(fact.offset).smallint(OUTCOMES[fact.quotaOutcome]).text(fact.rawEventId).numeric(fact.rawQuantity);
  rows.numeric(unless(fact.rawQuantity, fact.derivedQuantity));
  rows.numeric(unless(fact.derivedQuantity, fact.transformedQuantity));
  rows.numeric(unless(fact.transformedQuantity, fact.billableOverflow));
  rows.numeric(unless(fact.billableOverflow, fact.pricingQuantity)).numeric(fact.cumulativeQuantity);
  rows.numeric(unless("0", fact.quotaConsumed)).numeric(unless("0", fact.unitCost));
  rows.numeric(unless("0", fact.totalCost)).numeric(unless("0", fact.cumulativeCost));
  rows.numeric(unless("0", fact.walletDebitAmount)).numeric(unless("0", fact.creditAmount));
}

function unless(implied: string, value: string): string | null {
  return value === implied ? null : value;
}

async function addInto(
  tx: Sql,
  table: string,
  all: ReadonlyMap<string, Sums>,
  key: Columns<Sums>,
  amounts: readonly Exclude<keyof Sums, "fact" | "id" | "facts">[],
): Promise<void> {
  const columns: Columns<Sums> = {
    ...key,
    facts: ["bigint", (sums) => sums.facts],
    ...Object.fromEntries(
      amounts.map((name) => [name, ["numeric", (sums: Sums) => formatDecimal(sums[name])] as const]),
    ),
  };
  const updates = ["facts", ...amounts].map((name) => `${name} = ${table}.${name} + excluded.${name}`);
  await insertRows(tx, table, [...all.values()], columns, `on conflict (${Object.keys(key)}) do update set ${updates}`);
}
