import { withEnvironment } from "../environment.js";
import { type Closing, measureClose } from "../measure-close.js";
import type { Bench, ResultTable } from "../scenario.js";

/** From a month that has fallen due to every invoice final, at three sizes, while the same customers send usage. */
export async function run(bench: Bench): Promise<ResultTable[]> {
  const rows: string[][] = [];
  for (const share of [4, 2, 1]) {
    const runs: Closing[] = [];
    for (let round = 0; round < bench.runs; round++) {
      runs.push(await withEnvironment(bench, (env) => measureClose(bench, env, Math.ceil(bench.events / share))));
    }
    const median = runs.sort((a, b) => a.seconds - b.seconds)[runs.length >> 1] as Closing;
    const { invoices, seconds, liveSent, liveRated } = median;
    rows.push([
      invoices.toLocaleString("en-US"),
      seconds.toFixed(1),
      ((seconds * 1000) / invoices).toFixed(2),
      liveSent.toLocaleString("en-US"),
      liveRated.toLocaleString("en-US"),
    ]);
  }
  const head = ["Customers", "Seconds", "ms a customer", "Live events sent", "Rated by the end"];
  return [{ title: "close: a month's invoices made final under live traffic (median run)", head, rows }];
}
