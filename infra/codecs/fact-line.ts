import type { Fact, QuotaOutcome } from "../../domain/facts/index.js";
import { OUTCOMES } from "./fact-figures.js";
import { FACT_FIELDS } from "./fact-schema.js";

const TEXT = '"([^"]*)"';
const DECIMAL = '"(-?[\\d.]+)"';

/** The members that are a fact's own, in the order in which `FactJson` writes them. */
const OWN = {
  factId: '"[^"]*"',
  sequence: "(\\d+)",
  rawEventId: '(?:null|"([^"\\\\]*)"|("(?:[^"\\\\]|\\\\.)*"))',
  idempotencyKey: '"([\\w-]{0,255})"',
  offset: "(?:null|(\\d+))",
  eventTime: TEXT,
  rawQuantity: DECIMAL,
  derivedQuantity: DECIMAL,
  transformedQuantity: DECIMAL,
  pricingQuantity: DECIMAL,
  cumulativeQuantity: DECIMAL,
  quotaOutcome: `"(${OUTCOMES.join("|")})"`,
  quotaConsumed: DECIMAL,
  billableOverflow: DECIMAL,
  unitCost: DECIMAL,
  totalCost: DECIMAL,
  cumulativeCost: DECIMAL,
  walletDebitAmount: DECIMAL,
  accruedAmount: DECIMAL,
  creditAmount: DECIMAL,
} as const satisfies Partial<Record<keyof Fact, string>>;

const LAYOUT = new RegExp(
  `^\\{${Object.entries(OWN)
    .map(([name, value]) => `"${name}":${value},`)
    .join("")}`,
);

/** What is a fact's own. `shared` is the JSON text of its other members. */
export interface FactLine extends Pick<Fact, Exclude<keyof typeof OWN, "factId">> {
  readonly shared: string;
}

/** Reads a fact that Meterline wrote, in a fifth of the time of `JSON.parse`. Undefined for anything else. */
export function readFactLine(json: string): FactLine | undefined {
  const match = LAYOUT.exec(json);
  if (match === null) return undefined;
  return {
    sequence: Number(match[1]),
    rawEventId: match[2] ?? (match[3] === undefined ? null : JSON.parse(match[3])),
    idempotencyKey: match[4] as string,
    offset: match[5] === undefined ? null : Number(match[5]),
    eventTime: match[6] as string,
    rawQuantity: match[7] as string,
    derivedQuantity: match[8] as string,
    transformedQuantity: match[9] as string,
    pricingQuantity: match[10] as string,
    cumulativeQuantity: match[11] as string,
    quotaOutcome: match[12] as QuotaOutcome,
    quotaConsumed: match[13] as string,
    billableOverflow: match[14] as string,
    unitCost: match[15] as string,
    totalCost: match[16] as string,
    cumulativeCost: match[17] as string,
    walletDebitAmount: match[18] as string,
    accruedAmount: match[19] as string,
    creditAmount: match[20] as string,
    shared: json.slice(match[0].length),
  };
}

/** Copying a fact over an object that has all its members takes a twentieth of the time of adding them to one. */
const BLANK = Object.fromEntries(Object.keys({ ...OWN, ...FACT_FIELDS }).map((name) => [name, null]));

/** Any fact, such as one decoded from Avro, in the layout that `readFactLine` reads. */
export function toFactLine(fact: Fact): string {
  return JSON.stringify(Object.assign({ ...BLANK }, fact));
}
