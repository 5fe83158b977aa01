import type { Fact } from "../../../domain/facts/index.js";
import { type Decimal, decimal, formatDecimal, formatInstant } from "../../../domain/values/index.js";
import { FACT_FIELDS } from "../../../infra/codecs/fact-schema.js";
import type { Kept } from "../audit.js";

/** A row of `processed_usage_facts`. */
export type FactRow = Readonly<Record<string, unknown>>;

/** The sums in `fact_totals`, and the column of a fact that each adds up. */
export const SUMMED = {
  quantity: "transformed_quantity",
  covered: "quota_consumed",
  billable: "billable_overflow",
  cost: "total_cost",
  wallet: "wallet_debit_amount",
  credit: "credit_amount",
} as const;

export type KeptRow = Record<keyof typeof SUMMED, string | null> & { facts: number | null };

const INSTANTS = ["eventTime", "periodStart", "periodEnd", "billedPeriodStart", "priceFrom"];
const DECIMALS = /(Quantity|Cost|Amount|Consumed|Overflow)$/;
const COLUMNS = Object.keys(FACT_FIELDS).map((field) => ({
  field,
  column: columnOf(field),
  format(value: unknown): unknown {
    if (INSTANTS.includes(field)) return formatInstant(value as number);
    return DECIMALS.test(field) ? formatDecimal(decimal(value as string)) : value;
  },
}));

export function columnOf(field: string): string {
  return field.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

/** The fact as it was published. */
export function factOf(row: FactRow): Fact {
  const fields = COLUMNS.map(({ field, column, format }) => [field, row[column] === null ? null : format(row[column])]);
  return Object.fromEntries(fields);
}

export function keptOf(row: KeptRow): Kept {
  const sum = (name: keyof typeof SUMMED): Decimal => decimal(row[name] ?? "0");
  return {
    facts: row.facts ?? 0,
    quantity: sum("quantity"),
    covered: sum("covered"),
    billable: sum("billable"),
    cost: sum("cost"),
    wallet: sum("wallet"),
    credit: sum("credit"),
  };
}
