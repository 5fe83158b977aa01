import { withEnvironment } from "./environment.js";
import { type Measurement, measurementTable, type Results, ratioTable, record } from "./measurement.js";
import { type BaselineOptions, buildBaseline, runBaseline } from "./run-baseline.js";
import { runMeterline } from "./run-meterline.js";
import type { Bench, ResultTable } from "./scenario.js";
import { fillTopic } from "./workload.js";

/** Meterline and the baseline in turn, on the same records. */
export async function race(bench: Bench, mode: BaselineOptions["mode"], title: string): Promise<ResultTable[]> {
  buildBaseline();
  const results: Results = {};
  for (let round = 0; round < bench.runs; round++) {
    await withEnvironment(bench, async (env) => {
      const workload = await fillTopic(bench, env.usageTopic);
      const contenders: [string, () => Promise<Measurement>][] = [
        ["Meterline", () => runMeterline(bench, env, workload, { mode })],
        ["Kafka Streams, warm", () => runBaseline(bench, env.usageTopic, workload, { mode, warm: true })],
      ];
      // The order rotates, so that no contender always meets the coldest broker.
      contenders.push(...contenders.splice(0, round % contenders.length));
      for (const [name, measure] of contenders) record(results, name, await measure());
    });
  }
  return [
    measurementTable(`${title}, ${bench.events.toLocaleString("en-US")} events`, results),
    ratioTable("Meterline", results),
  ];
}
