import { byKey, isJsonObject, type Json, ONE, textOf } from "../values/index.js";

/** What a field means when it is left out. */
const DEFAULTS: Readonly<Record<string, unknown>> = {
  per: ONE,
  multiplier: ONE,
  unitAmount: 0n,
  flatAmount: 0n,
  freeUnits: 0n,
  perEvent: 0n,
  rollup: "sum",
};

/** A filter, whatever the order of its values and whether they are quoted. */
function filterOf(where: object): unknown {
  return Object.entries(where)
    .map(([name, test]) => [name, isJsonObject(test) ? test : [test as Json].flat().map(textOf).sort()])
    .sort();
}

/** Equal for two spellings of the same terms. */
export function keyOf(terms: unknown): string {
  return JSON.stringify(terms, (name, value) => {
    if (Object.hasOwn(DEFAULTS, name) && DEFAULTS[name] === value) return undefined;
    if (typeof value === "bigint") return `${value}`;
    if (!isJsonObject(value)) return value;
    if (name === "where") return Object.keys(value).length === 0 ? undefined : filterOf(value);
    return Object.fromEntries(Object.entries(value).sort(byKey));
  });
}

/** Cuts a list wherever an item does not belong with the one before it. */
export function joinNeighbours<Item>(
  items: readonly Item[],
  together: (a: Item, b: Item) => boolean,
): [Item, ...Item[]][] {
  const joined: [Item, ...Item[]][] = [];
  for (const item of items) {
    const last = joined.at(-1);
    if (last && together(last.at(-1) as Item, item)) last.push(item);
    else joined.push([item]);
  }
  return joined;
}
