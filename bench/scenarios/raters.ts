import { withEnvironment } from "../environment.js";
import { feed, withLog } from "../feed.js";
import { spread } from "../measurement.js";
import { postgresCpuSeconds, postmasterOf } from "../postgres-cpu.js";
import { query } from "../query.js";
import { checkStored } from "../run-meterline.js";
import type { Bench, ResultTable } from "../scenario.js";
import { type Server, serve, untilDrained } from "../serve.js";
import { WORKLOAD_CATALOG, WorkloadStream } from "../workload.js";

/** Each role in a process of its own, with 1, 2 and 4 raters. The books must be the same. */
export async function run(bench: Bench): Promise<ResultTable[]> {
  const rows: string[][] = [];
  const postmaster = await postmasterOf(bench);
  const digests = new Set<string>();
  for (const raters of [1, 2, 4]) {
    await withEnvironment(bench, async (env) => {
      const start = (role: string): Promise<Server> => serve(bench, env, WORKLOAD_CATALOG, ["--roles", role]);
      const groups = await Promise.all(
        [Array<string>(raters).fill("rater"), ["event-sink"], ["fact-sink"]].map((roles) =>
          Promise.all(roles.map(start)),
        ),
      );
      const servers = groups.flat();
      const cpuSeconds = (): number[] => [
        ...groups.map((group) => group.reduce((sum, server) => sum + server.process.cpuSeconds(), 0)),
        postgresCpuSeconds(postmaster),
      ];
      const stream = new WorkloadStream(bench.events);
      try {
        await Promise.all(servers.map(untilDrained));
        const before = cpuSeconds();
        await withLog(bench, (log) => feed(log, env.usageTopic, stream.take(bench.events)));
        await untilDrained(servers.at(-1) as Server);
        const perEvent = cpuSeconds().map(
          (seconds, index) => ((seconds - (before[index] as number)) * 1e6) / bench.events,
        );
        rows.push([String(raters), ...perEvent.map((us) => spread([us], 1))]);
      } finally {
        await Promise.all(servers.map((server) => server.process.stop()));
      }
      await checkStored(bench, env, stream.workload);
      const [books] = await query<{ digest: string }>(
        bench,
        `select md5(string_agg(concat_ws(' ', customer, quantity, cost), ',' order by customer)) as digest
         from (select external_customer_id as customer, trim_scale(sum(transformed_quantity)) as quantity,
                      trim_scale(sum(sign * total_cost)) as cost
               from ${env.schema}.processed_usage_facts group by 1) books`,
      );
      digests.add(String(books?.digest));
    });
  }
  if (digests.size > 1) throw new Error("The books differ with the number of raters");
  const head = ["Raters", "Raters together", "Event sink", "Fact sink", "Postgres"];
  return [{ title: "raters: the same books each time; CPU in µs an event", head, rows }];
}
