import { withEnvironment } from "../environment.js";
import { type Closing, measureClose } from "../measure-close.js";
import type { Bench, ResultTable } from "../scenario.js";

/** The same month for the same customers: each with an invoice, and then all on one payer's. */
export async function run(bench: Bench): Promise<ResultTable[]> {
  const runs = new Map<string | undefined, Closing[]>([
    [undefined, []],
    ["payer", []],
  ]);
  for (let round = 0; round < bench.runs; round++) {
    for (const [payer, own] of runs)
      own.push(await withEnvironment(bench, (env) => measureClose(bench, env, bench.events, payer)));
  }
  const rows = [...runs].map(([payer, own]) => {
    const { invoices, seconds } = own.sort((a, b) => a.seconds - b.seconds)[own.length >> 1] as Closing;
    return [payer ? "One tree" : "Separate", invoices.toLocaleString("en-US"), seconds.toFixed(1)];
  });
  return [
    {
      title: "tree: a month made final under live traffic (median run)",
      head: ["Customers", "Invoices", "Seconds"],
      rows,
    },
  ];
}
