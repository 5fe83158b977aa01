import type { Path, Problem } from "../documents/index.js";
import type { Meter } from "../metering/index.js";
import type { PriceListSpec } from "./plan-schema.js";
import type { PriceLayer } from "./price-layer.js";
import type { PriceList } from "./price-list.js";
import type { PriceTables } from "./price-table.js";

/** What a list of prices or costs is used with. */
export interface PriceSetting {
  readonly meter: Meter;
  readonly groupBy: readonly string[];
  readonly currency: string;
  readonly tables: PriceTables;
}

const NOT_A_KEY = "must be one of the charge's groupBy keys";

/** `stated` is what is written at the path. The list may also have what an override keeps of its plan. */
export function* checkPrices(
  stated: PriceListSpec,
  list: PriceList,
  setting: PriceSetting,
  path: Path,
): Generator<Problem> {
  const { meter, groupBy } = setting;
  const at = (field: Path, message: string): Problem => ({ path: [...path, ...field], message });
  const faults = [...checkNames(stated, setting)].map((fault) => at(fault.path, fault.message));
  yield* faults;
  const used = [
    ...list.layers.flatMap(({ properties }) => [...properties]),
    ...list.factors.flatMap(({ where }) => Object.keys(where)),
  ];
  const lost = used.find((name) => !groupBy.includes(name));
  if (faults.length === 0 && lost !== undefined) yield at(["groupBy"], `must have ${lost}, which the plan prices by`);

  if (list.pricesEvents && (meter.spec.aggregation !== "sum" || !meter.additive)) {
    yield at(["meter"], "a percentage prices each event's own value, so it needs a sum meter, with no rollup but sum");
  }
  if (list.dates.length > 0 && !meter.additive && meter.sharing !== "held") {
    yield at(["prices"], `from needs an additive meter: the quantity of ${meter.name} cannot be split at a date`);
  }
  if (list.layers.some(datesOtherModels)) {
    yield at(["prices"], "from needs unit prices before and after the date: other models price the period as a whole");
  }
}

function* checkNames(stated: PriceListSpec, { groupBy, currency, tables }: PriceSetting): Generator<Problem> {
  for (const field of ["prices", "factors"] as const) {
    for (const [index, { where = {} }] of (stated[field] ?? []).entries()) {
      const unknown = Object.keys(where).filter((key) => !groupBy.includes(key));
      for (const key of unknown) yield { path: [field, index, "where", key], message: NOT_A_KEY };
    }
  }
  if (stated.table === undefined) return;
  const { name, column } = stated.table;
  const table = tables.get(name);
  if (table === undefined) {
    yield { path: ["table", "name"], message: `there is no price table ${name}` };
  } else if (table.column(column) === undefined) {
    yield { path: ["table", "column"], message: `no row of ${name} has an amount for ${column}` };
  } else if (!groupBy.includes(table.spec.by)) {
    yield { path: ["table"], message: `the rows of ${name} are by ${table.spec.by}, which ${NOT_A_KEY}` };
  } else if (table.currency !== undefined && table.currency !== currency) {
    yield { path: ["table"], message: `${name} is in ${table.currency}, and the plan bills in ${currency}` };
  }
}

function datesOtherModels(layer: PriceLayer): boolean {
  if (layer.dates.size === 0) return false;
  return layer.listed
    .filter(({ prices }) => prices.at(-1)?.fromUs !== null)
    .flatMap(({ prices }) => (prices[0]?.fromUs === null ? prices : [...layer.own, ...prices]))
    .some(({ price }) => price?.model !== "unit");
}
