import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import {
  CatalogHistory,
  catalogChanges,
  checkCatalog,
  compileCatalog,
  readCatalog,
  writeCatalog,
} from "../../domain/catalog/index.js";

const unit = (unitAmount) => ({ model: "unit", unitAmount });
const meters = { calls: { event: "call", aggregation: "sum" } };
const catalog = (calls: object, more: object = {}) => ({
  currency: "USD",
  meters,
  plans: { pro: { charges: { calls } } },
  ...more,
});
const priced = (...prices: [where: object, amount: string, from?: string][]) =>
  catalog({
    groupBy: ["model", "mode"],
    prices: prices.map(([where, amount, from]) => ({ where, price: unit(amount), ...(from && { from }) })),
  });
const tiered = (...tiers: [upTo: number | null, unitAmount: string][]) =>
  catalog({ price: { model: "graduated", tiers: tiers.map(([upTo, unitAmount]) => ({ upTo, unitAmount })) } });
const changes = (before, after) =>
  catalogChanges(compileCatalog(before), compileCatalog(after)).map(
    ({ change, place, before: was, after: is }) =>
      `${change} ${place.map(({ name }) => name).join("/")}: ${was} → ${is}`,
  );
const [A, B, C, BATCH] = [{ model: "a" }, { model: "b" }, { model: "c" }, { mode: "batch" }];
const plain = catalog({ price: unit("1") });

it.each([
  ["a price's amount", plain, catalog({ price: unit("1.5") }), ["changed pro/calls//unitAmount: 1 → 1.5"]],
  [
    "a price inserted first",
    priced([A, "1"], [B, "2"]),
    priced([C, "3"], [A, "1"], [B, "2"]),
    ["added pro/calls/model = c: null → model: unit, unitAmount: 3"],
  ],
  [
    "a dated price",
    priced([A, "1"]),
    priced([A, "1"], [A, "2", "2027-01-01"]),
    ["added pro/calls/model = a, from 2027-01-01: null → model: unit, unitAmount: 2"],
  ],
  [
    "a price that passes a rival",
    priced([A, "1"], [BATCH, "2"]),
    priced([BATCH, "2"], [A, "1"]),
    ["moved pro/calls/mode = batch: after model = a → before model = a"],
  ],
  ["prices that no group shares, reordered", priced([A, "1"], [B, "2"]), priced([B, "2"], [A, "1"]), []],
  [
    "a price that hides another",
    priced([A, "1"]),
    priced([A, "9"], [A, "1"]),
    ["changed pro/calls/model = a/unitAmount: 1 → 9"],
  ],
  [
    "a tier inserted",
    tiered([10, "3"], [100, "2"], [null, "1"]),
    tiered([5, "4"], [10, "3"], [100, "2"], [null, "1"]),
    ["added pro/calls//up to 5: null → unitAmount: 4"],
  ],
  [
    "a tier removed",
    tiered([10, "3"], [100, "2"], [null, "1"]),
    tiered([100, "2"], [null, "1"]),
    ["removed pro/calls//up to 10: unitAmount: 3 → null"],
  ],
  [
    "a tier's bound",
    tiered([10, "3"], [null, "1"]),
    tiered([20, "3"], [null, "1"]),
    ["changed pro/calls//up to 20: up to 10 → up to 20"],
  ],
  [
    "another model",
    plain,
    catalog({ price: { model: "package", size: 10, amount: 5 } }),
    ["changed pro/calls/: model: unit, unitAmount: 1 → model: package, size: 10, amount: 5"],
  ],
  [
    "an empty plan",
    plain,
    { ...plain, plans: { ...plain.plans, free: {} } },
    ["added free: null → period: month, billingMode: postpaid, currency: USD"],
  ],
  [
    "a charge removed",
    plain,
    { ...plain, plans: { pro: {} } },
    ["removed pro/calls: price (model: unit, unitAmount: 1) → null"],
  ],
  [
    "a meter added",
    plain,
    { ...plain, meters: { ...meters, jobs: { event: "job", aggregation: "count" } } },
    ["added jobs: null → event: job, aggregation: count"],
  ],
  ["the currency that plans inherit", plain, { ...plain, currency: "EUR" }, ["changed pro/currency: USD → EUR"]],
  ["a maximum of 0", plain, catalog({ price: unit("1"), maximum: 0 }), ["added pro/calls/maximum: null → 0"]],
  ["the grace time", plain, { ...plain, invoicing: { grace: "P2D" } }, ["changed invoicing/grace: PT24H → PT48H"]],
  [
    "a price of 0 in a table",
    catalog({}, { priceTables: { t: { rows: { a: { fee: null } } } } }),
    catalog({}, { priceTables: { t: { rows: { a: { fee: 0 } } } } }),
    ["added t/a/fee: null → 0"],
  ],
  [
    "other spellings",
    priced([{ model: 2, mode: ["x", "y"] }, "1.50"]),
    priced([{ mode: ["y", "x"], model: ["2"] }, "1.5"]),
    [],
  ],
  [
    "defaults written out",
    plain,
    catalog(
      { meter: "calls", enabled: true, allowance: 0, overage: "bill", price: { ...unit(1), per: 1 } },
      { invoicing: { grace: "P1D" } },
    ),
    [],
  ],
])("tells %s", (_, before, after, expected) => {
  expect(changes(before, after)).toEqual(expected);
});

it("writes each example, and awkward names, as text that reads back the same", () => {
  const files = readdirSync("examples", { recursive: true, encoding: "utf8" }).filter((name) =>
    /catalog\.yaml$/.test(name),
  );
  const awkward = {
    currency: "USD",
    plans: { "007": { fee: "0.1234567890123456789" }, "a b": { displayName: "a: b # c" }, no: {} },
  };
  expect(files.length).toBeGreaterThan(2);
  for (const text of [...files.map((name) => readFileSync(`examples/${name}`, "utf8")), JSON.stringify(awkward)]) {
    const read = readCatalog(text);
    const again = readCatalog(writeCatalog(read.document));
    expect(again.document).toEqual(read.document);
    expect(catalogChanges(read, again)).toEqual([]);
  }
});

it("gives each fault its line", () => {
  expect(checkCatalog("currency: USD\nplans:\n  pro:\n    fea: 1\n    fee: -1\n").faults).toEqual([
    { line: 4, path: ["plans", "pro", "fea"], message: "unknown key" },
    { line: 5, path: ["plans", "pro", "fee"], message: "must not be negative" },
  ]);
  expect(checkCatalog("a: 1\nb: 2\na: 3").faults).toEqual([
    { line: 3, path: null, message: "Map keys must be unique" },
  ]);
  expect(checkCatalog("").faults).toEqual([{ line: null, path: null, message: "The catalog is empty" }]);
});

it("knows which version was in force before each", () => {
  // Applied, tried, scheduled for 100, applied meanwhile, tried, and applied after the date.
  const times: [createdUs: number, effectiveUs: number | null][] = [
    [1, 0],
    [2, null],
    [3, 100],
    [4, 4],
    [5, null],
    [200, 200],
  ];
  const history = new CatalogHistory(
    times.map(([createdUs, effectiveUs], index) => ({
      version: index + 1,
      createdUs,
      effectiveUs,
      catalog: compileCatalog(plain),
    })),
  );
  expect(history.versions.map((entry) => history.inForceBefore(entry)?.version)).toEqual([undefined, 1, 4, 1, 4, 3]);
});
