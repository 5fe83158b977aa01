import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withEnvironment } from "../environment.js";
import { feed, withLog } from "../feed.js";
import { eventsPerSecond, spread } from "../measurement.js";
import { runMeterline } from "../run-meterline.js";
import type { Bench, ResultTable } from "../scenario.js";

interface Shape {
  readonly name: string;
  readonly customerOf: (index: number) => number;
  readonly meter?: object;
  readonly charges?: number;
}

const skewed = (index: number): number => Math.floor(10_000 * ((index * 0.618_033_988_75) % 1) ** 3);

const SHAPES: readonly Shape[] = [
  { name: "10,000 customers", customerOf: skewed },
  { name: "One customer", customerOf: () => 0 },
  { name: "A new customer each event", customerOf: (index) => index },
  { name: "A new unique value each event", customerOf: skewed, meter: { aggregation: "countUnique", unique: "user" } },
  {
    name: "Hourly windows, 99th percentile",
    customerOf: (index) => index % 100,
    meter: { aggregation: "max", window: "hour", rollup: "percentile", percentile: 99 },
  },
  { name: "Ten charges an event", customerOf: skewed, charges: 10 },
];

/** Workloads that stress one thing each. Every shape gives the same number of facts, each of which adds 1 or nothing. */
export async function run(bench: Bench): Promise<ResultTable[]> {
  const folder = mkdtempSync(join(tmpdir(), "meterline-shapes-"));
  const rows: string[][] = [];
  let plainRate: number | undefined;
  for (const { name, customerOf, meter = { aggregation: "sum" }, charges = 1 } of SHAPES) {
    const catalog = join(folder, "catalog.json");
    const charge = { meter: "m", price: { model: "unit", unitAmount: 1 } };
    const plan = { charges: Object.fromEntries(Array.from({ length: charges }, (_, index) => [`c${index}`, charge])) };
    writeFileSync(
      catalog,
      JSON.stringify({
        currency: "USD",
        meters: { m: { event: "e", ...meter } },
        plans: { plan },
        defaultPlan: "plan",
      }),
    );
    const records = Math.floor(bench.events / charges);
    const totalAmount = String("window" in meter ? 100 : records * charges);
    const measurement = await withEnvironment(bench, async (env) => {
      await withLog(bench, (log) => feed(log, env.usageTopic, eventsOf(records, customerOf)));
      return runMeterline(bench, env, { records, distinct: records, totalAmount }, { catalog });
    });
    const factRate = eventsPerSecond(measurement) * charges;
    plainRate ??= factRate;
    rows.push([
      name,
      spread([factRate]),
      spread([plainRate / factRate], 2),
      spread([measurement.peakRssBytes / 2 ** 20]),
    ]);
    console.error(rows.at(-1)?.join("  "));
  }
  rmSync(folder, { recursive: true });
  const head = ["Shape", "Facts a second", "Cost a fact, to the first", "Peak RSS, MiB"];
  return [{ title: `shapes: ${bench.events.toLocaleString("en-US")} facts each`, head, rows }];
}

function* eventsOf(count: number, customerOf: Shape["customerOf"]): Generator<{ customer: string }> {
  for (let index = 0; index < count; index++) {
    const time = Date.UTC(2026, 0, 1) + Math.floor((index / count) * 31 * 86_400_000);
    const event = {
      id: `e${index}`,
      customer: `c${customerOf(index)}`,
      type: "e",
      time,
      quantity: 1,
      properties: { user: `u${index}` },
    };
    yield event;
  }
}
