import type { Where } from "../metering/index.js";
import type { PriceSpec } from "../rating/index.js";
import { formatDecimal, formatInstant, grouped, type Json, ONE, SECOND_US, textOf } from "../values/index.js";
import type { Catalog } from "./catalog.js";
import type { Charge } from "./charge.js";
import type { Plan } from "./plan.js";
import type { PriceListSpec } from "./plan-schema.js";
import { isImplied } from "./terms-text.js";
import { listedValues } from "./where.js";

export const STEP_KINDS = [
  "meter",
  "priceTable",
  "row",
  "column",
  "plan",
  "charge",
  "price",
  "tier",
  "factor",
  "tax",
  "webhook",
  "alert",
  "source",
  "term",
] as const;

/** One part of a catalog, named by what it is and not by where it is written. Two spellings have one outline. */
export interface Outline {
  readonly kind: (typeof STEP_KINDS)[number];
  readonly name: string;
  /** A part has either a value or parts. */
  readonly value?: string;
  readonly parts?: readonly Outline[];
  /** Of a listed price: its condition. The first that matches a group wins. */
  readonly rule?: { readonly where: Where; readonly text: string };
}

type Kind = Outline["kind"];

export function outlineOf({ spec, plans, tables }: Catalog): Outline[] {
  const { grace, blockOverdueAfter, ...invoicing } = spec.invoicing;
  const durations = { grace: durationText(grace), blockOverdueAfter: durationText(blockOverdueAfter) };
  return [
    ...Object.entries(spec.meters).map(([name, { unit, multiplier, ...meter }]) =>
      part("meter", name, terms({ ...meter, unit: unless(unit, "cycle"), multiplier: unless(multiplier, ONE) })),
    ),
    ...[...tables].map(([name, { spec: table, currency }]) =>
      part("priceTable", name, [
        ...terms({ by: table.by, per: table.per, currency }),
        ...Object.entries(table.rows).map(([row, cells]) => part("row", row, values("column", cells))),
      ]),
    ),
    ...[...plans.values()].map(planOutline),
    ...terms({ defaultPlan: spec.defaultPlan, invoicing: { ...invoicing, ...durations }, seller: spec.seller }),
    ...Object.entries(spec.taxes).map(([name, tax]) => part("tax", name, terms(tax))),
    ...spec.webhooks.map(({ url, ...webhook }) => part("webhook", url, terms(webhook))),
    ...spec.alerts.map(({ id, ...alert }) => part("alert", id, terms(alert))),
    ...Object.entries(spec.sources).map(([name, { startAt, ...source }]) =>
      part("source", name, terms({ ...source, startAt: startAt === undefined ? undefined : formatInstant(startAt) })),
    ),
  ];
}

function planOutline({ name, currency, spec: { charges: _, ...own }, charges }: Plan): Outline {
  return part("plan", name, [...terms({ ...own, currency }), ...[...charges.values()].map(chargeOutline)]);
}

function chargeOutline({ name, spec, priced }: Charge): Outline {
  const { price: _price, prices: _prices, table: _table, factors: _factors, cost, ...own } = spec;
  const stated = {
    meter: unless(own.meter, name),
    enabled: unless(own.enabled, true),
    overage: unless(own.overage, priced ? "bill" : "block"),
  };
  const costs = cost ? priceParts(cost) : [];
  return part("charge", name, [
    ...terms({ ...own, ...stated }),
    ...priceParts(spec),
    ...(costs.length > 0 ? [part("term", "cost", costs)] : []),
  ]);
}

function priceParts({ price, prices = [], table, factors = [] }: PriceListSpec): Outline[] {
  const named = prices.map((entry) => {
    const date = entry.from === undefined ? "" : `from ${formatInstant(entry.from).replace("T00:00:00Z", "")}`;
    const rule = { where: entry.where ?? {}, text: whereText(entry.where ?? {}) };
    return { ...entry, rule, name: [rule.text, date].filter(Boolean).join(", ") || "every group" };
  });
  return [
    // Of entries with one condition and date, only the first prices anything.
    ...[...grouped(named, ({ name }) => name).values()].flatMap((alike) =>
      alike.slice(0, 1).map((entry) => ({ ...priceOutline(entry.name, entry.price), rule: entry.rule })),
    ),
    ...(price ? [priceOutline("", price)] : []),
    ...terms({ table }),
    ...[...grouped(factors, ({ where }) => whereText(where))].map(
      ([name, own]): Outline => ({
        kind: "factor",
        name,
        value: setText(
          own.map(({ factor }) => factor),
          " × ",
        ),
      }),
    ),
  ];
}

function priceOutline(name: string, price: PriceSpec): Outline {
  if (!("tiers" in price)) return part("price", name, terms(price));
  const { tiers, ...own } = price;
  const steps = tiers.map(({ upTo, ...tier }) =>
    part("tier", upTo === null ? "last" : `up to ${formatDecimal(upTo)}`, terms(tier)),
  );
  return part("price", name, [...terms(own), ...steps]);
}

function part(kind: Kind, name: string, parts: readonly Outline[]): Outline {
  return { kind, name, parts };
}

function unless<Value>(value: Value, implied: Value): Value | undefined {
  return value === implied ? undefined : value;
}

function terms(fields: object): Outline[] {
  return values("term", Object.fromEntries(Object.entries(fields).filter(([key, value]) => !isImplied(key, value))));
}

function values(kind: Kind, fields: object): Outline[] {
  return Object.entries(fields).flatMap(([name, value]): Outline[] => {
    if (value === undefined || value === null) return [];
    const isNested = typeof value === "object" && !Array.isArray(value) && name !== "where";
    if (isNested) return terms(value).length > 0 ? [part(kind, name, terms(value))] : [];
    const text = typeof value !== "object" ? plain(value) : name === "where" ? whereText(value) : setText(value, ", ");
    return text === "" ? [] : [{ kind, name, value: text }];
  });
}

function plain(value: unknown): string {
  return typeof value === "bigint" ? formatDecimal(value) : String(value);
}

/** No list of plain values in a catalog has an order that matters. */
function setText(items: readonly unknown[], separator: string): string {
  return items
    .map(plain)
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .join(separator);
}

const TESTS: Readonly<Record<string, string>> = { gt: ">", gte: "≥", lt: "<", lte: "≤", not: "≠" };

/** Equal for two spellings of one filter, and for no two filters. */
function whereText(where: Where): string {
  const word = (text: string | null): string =>
    text !== null && text !== "null" && /^[\w./:@-]+$/.test(text) ? text : JSON.stringify(text);
  const oneOf = (value: unknown): string =>
    typeof value === "bigint"
      ? plain(value)
      : setText([...new Set([value].flat().map((each) => word(textOf(each as Json))))], " or ");
  const conditions = Object.entries(where).flatMap(([name, condition]) => {
    if (listedValues(condition)) return `${word(name)} = ${oneOf(condition)}`;
    return Object.entries(condition as object).map(([test, value]) =>
      test === "exists"
        ? `${word(name)} is ${value ? "set" : "not set"}`
        : `${word(name)} ${TESTS[test]} ${oneOf(value)}`,
    );
  });
  return conditions.sort().join(", ");
}

function durationText(us: number | undefined): string | undefined {
  if (us === undefined) return undefined;
  const seconds = us / SECOND_US;
  return seconds % 3600 === 0 ? `PT${seconds / 3600}H` : `PT${seconds}S`;
}
