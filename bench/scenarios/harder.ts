import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withEnvironment } from "../environment.js";
import { feed, withLog } from "../feed.js";
import { measurementTable, type Results, ratioTable, record } from "../measurement.js";
import { buildBaseline, runBaseline } from "../run-baseline.js";
import { runMeterline } from "../run-meterline.js";
import type { Bench, ResultTable } from "../scenario.js";
import { WORKLOAD_CATALOG, type WorkloadEvent, WorkloadStream } from "../workload.js";

interface Variant {
  readonly name: string;
  readonly customerOf?: (event: WorkloadEvent) => string;
  /** The property by which Meterline's charge is grouped, in a plan with credit. The baseline keeps its own plan. */
  readonly groupBy?: "model";
}

const VARIANTS: readonly Variant[] = [
  { name: "tiers, groups and credit", groupBy: "model" },
  { name: "one customer sends half", customerOf: ({ id, customer }) => (id < "8" ? "c0" : customer) },
];

/** As `drain`, against the warm baseline, on a richer catalog and on lopsided traffic. */
export async function run(bench: Bench): Promise<ResultTable[]> {
  buildBaseline();
  const folder = mkdtempSync(join(tmpdir(), "meterline-harder-"));
  const tables: ResultTable[] = [];
  for (const { name, customerOf, groupBy } of VARIANTS) {
    const catalog = groupBy ? writeCatalog(folder, groupBy) : WORKLOAD_CATALOG;
    const results: Results = {};
    for (let round = 0; round < bench.runs; round++) {
      await withEnvironment(bench, async (env) => {
        const stream = new WorkloadStream(bench.events, { customerOf });
        await withLog(bench, (log) => feed(log, env.usageTopic, stream.take(bench.events)));
        const owed = groupBy ? stream.groupedWorkload : stream.workload;
        record(results, "Meterline", await runMeterline(bench, env, owed, { catalog }));
        const baseline = await runBaseline(bench, env.usageTopic, stream.workload, { mode: "full", warm: true });
        record(results, "Kafka Streams, warm", baseline);
      });
    }
    const title = `harder: ${name}, ${bench.events.toLocaleString("en-US")} events`;
    tables.push(measurementTable(title, results), ratioTable("Meterline", results));
  }
  rmSync(folder, { recursive: true });
  return tables;
}

function writeCatalog(folder: string, groupBy: string): string {
  const catalog = JSON.parse(readFileSync(WORKLOAD_CATALOG, "utf8"));
  catalog.plans.pro.credit = { amount: 1 };
  catalog.plans.pro.charges.input_tokens.groupBy = [groupBy];
  const path = join(folder, "catalog.json");
  writeFileSync(path, JSON.stringify(catalog));
  return path;
}
