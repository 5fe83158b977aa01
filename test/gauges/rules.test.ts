import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { compileCatalog } from "../../domain/catalog/index.js";
import { parseEvent } from "../../domain/events/index.js";
import { MemoryBooks } from "../../domain/pipeline/index.js";
import { type Json, parseInstant } from "../../domain/values/index.js";
import { projectRoot } from "../../scripts/stack/index.js";
import { createEventLog } from "../../sdk/enforcement/index.js";
import { unit } from "../cycles/cycle-fixtures.js";
import { runCli } from "../support/cli.js";
import { gaugeCatalog, METERS, machine, seats } from "./gauge-fixtures.js";

const NOW_US = parseInstant("2026-12-01") as number;
const subscribed = (...entries: [plan: string, start: string, end?: string][]) => ({
  subscriptions: entries.map(([plan, start, end]) => ({
    customer: "acme",
    plan,
    start: `2026-${start}`,
    end: end && `2026-${end}`,
  })),
});
const compile = (catalog: object) => compileCatalog(JSON.parse(JSON.stringify(catalog)) as Json);
const withSeats = (charge: object) => ({ charges: { seats: charge } });
const byDefault = { defaultPlan: "team" };

async function rate(catalog: object, events: readonly object[], batchSize: number) {
  const books = new MemoryBooks(compile(catalog), "test", NOW_US);
  const arrivals = events.map((each, offset) => ({
    lane: 0,
    offset,
    arrivedUs: NOW_US,
    event: parseEvent(each, NOW_US),
  }));
  while (arrivals.length > 0) await books.rate(arrivals.splice(0, batchSize));
  return (await books.invoices()).map(
    ({ periodStart, lines }) => `${periodStart.slice(5, 10)} ${lines.map(({ amount }) => amount).join(" + ")}`,
  );
}

const CASES: [name: string, catalog: object, events: object[], invoices: string[]][] = [
  [
    "a level of 0 ends the invoices of the default plan",
    gaugeCatalog({}, byDefault),
    [seats("06-01", 10), seats("06-16", 0), seats("09-01", 1)],
    ["06-01 25.00", "09-01 5.00"],
  ],
  [
    "another customer's event extends the file",
    gaugeCatalog({}, subscribed(["team", "06-01"])),
    [seats("06-16", 16), seats("07-31", 1, "other")],
    ["06-01 40.00", "07-01 80.00"],
  ],
  [
    "a level from before the subscription",
    gaugeCatalog({}, subscribed(["team", "06-01"])),
    [seats("03-09", 10), seats("06-16", 16)],
    ["06-01 65.00"],
  ],
  [
    "a level from a plan with no charge for it",
    gaugeCatalog({ bare: { charges: {} } }, subscribed(["bare", "06-01"], ["team", "06-16"])),
    [seats("06-02", 10)],
    ["06-01 25.00"],
  ],
  [
    "a change of price",
    gaugeCatalog({ dear: withSeats(unit(8)) }, subscribed(["team", "06-01"], ["dear", "06-16"])),
    [seats("06-01", 10)],
    ["06-01 25.00 + 40.00"],
  ],
  [
    "a dated price",
    gaugeCatalog({ team: withSeats({ ...unit(5), prices: [{ from: "2026-06-16", ...unit(8) }] }) }, byDefault),
    [seats("06-01", 10)],
    ["06-01 25.00 + 40.00"],
  ],
  [
    "a short cycle has its share of the level and of the allowance",
    gaugeCatalog({ five: withSeats({ ...unit(10), allowance: 5 }) }, subscribed(["five", "06-01", "06-16"])),
    [seats("06-01", 8)],
    ["06-01 15.00"],
  ],
  [
    "seats that each plan includes",
    gaugeCatalog(
      { five: withSeats({ ...unit(10), allowance: 5 }), many: withSeats({ ...unit(10), allowance: 500 }) },
      subscribed(["five", "06-01"], ["many", "06-16"]),
    ),
    [seats("06-01", 5), seats("06-16", 500)],
    ["06-01 0.00 + 0.00"],
  ],
  [
    "resources add up, and one moves between groups",
    gaugeCatalog({}, byDefault),
    [machine("a", "06-01", 2), machine("b", "06-21", 1), machine("a", "06-11", 2, "us"), machine("b", "07-02", 0)],
    ["06-01 30.00 + 40.00", "07-01 1.00 + 62.00"],
  ],
  [
    "with no resource, each group has a level",
    gaugeCatalog({ team: withSeats({ ...unit(5), groupBy: ["role"] }) }, byDefault),
    [
      { ...seats("06-01", 2), properties: { role: "admin" } },
      { ...seats("06-16", 10), properties: { role: "viewer" } },
    ],
    ["06-01 10.00 + 25.00"],
  ],
  [
    "the higher level wins a tie",
    gaugeCatalog({}, byDefault),
    [machine("a", "06-01", 1), machine("a", "06-11", 0), machine("a", "06-11", 4, "us")],
    ["06-01 10.00 + 80.00"],
  ],
];

it.each(CASES)("%s, in any order", async (_, catalog, events, invoices) => {
  expect(await rate(catalog, events, 100)).toEqual(invoices);
  expect(await rate(catalog, events.toReversed(), 100)).toEqual(invoices);
  expect(await rate(catalog, events.toReversed(), 1)).toEqual(invoices);
});

it.each([
  [{ ...METERS.calls, resource: "machine" }, "only with aggregation: timeWeighted"],
  [{ ...METERS.calls, unit: "hour" }, "only with aggregation: timeWeighted"],
  [{ ...METERS.seats, window: "day" }, "counts time by its unit"],
  [{ ...METERS.seats, unit: "month" }, "meters.seats.unit"],
])("the meter %j is refused", (meter, message) => {
  expect(() => compile(gaugeCatalog({}, { meters: { ...METERS, seats: meter } }))).toThrow(message);
});

it("an override regroups only a gauge that names a resource", () => {
  const regrouping = (charge: string) => {
    const overrides = { charges: { [charge]: { groupBy: ["team"] } } };
    return gaugeCatalog({}, { subscriptions: [{ customer: "acme", plan: "team", start: "2026-06-01", overrides }] });
  };
  expect(() => compile(regrouping("seats"))).toThrow("give the meter a resource");
  expect(() => compile(regrouping("cores"))).not.toThrow();
});

it("an event log carries levels as the rater does", async () => {
  const log = createEventLog({ catalog: gaugeCatalog({}, byDefault) });
  const events = [seats("06-16", 16), seats("06-01", 10), machine("a", "06-11", 2, "us"), machine("a", "06-01", 2)];
  for (const event of events) await log.append(event);
  expect(await log.charge("acme", "seats", "2026-06-20")).toMatchObject({ quantity: "13", amount: "65.00" });
  expect(await log.charge("acme", "seats", "2026-07-20")).toMatchObject({ quantity: "16", amount: "80.00" });
  expect((await log.charge("acme", "cores", "2026-06-20")).lines).toMatchObject([
    { quantity: "20" },
    { quantity: "40" },
  ]);
  expect(await log.aggregate("acme", "seats", "2026-06-11", "2026-06-21")).toBe("13");
  expect(await log.aggregate("acme", "cores", "2026-06-05", "2026-06-15")).toBe("20");
});

it("the manual's example comes out as it is printed there", async () => {
  const page = readFileSync(join(projectRoot, "docs/gauges.md"), "utf8");
  const cwd = mkdtempSync(join(tmpdir(), "meterline-gauges-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [file, language] of Object.entries({ "catalog.yaml": "yaml", "seats.csv": "csv" })) {
    writeFileSync(join(cwd, file), page.match(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``))[1]);
  }
  const { stdout } = await runCli([...page.match(/`meterline (rate seats.*?)`/)[1].split(" "), "--json"], { cwd });
  const rows = JSON.parse(stdout).invoices.map(
    ({ periodStart, lines, total }) => `| ${periodStart.slice(0, 10)} | ${lines[0].quantity} | ${total} |`,
  );
  expect(rows).toEqual(page.match(/^\| 2026.*/gm));
});
