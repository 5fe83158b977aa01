import { setTimeout as sleep } from "node:timers/promises";
import { withAdmin } from "../log/with-admin.js";
import type { Interception } from "./database-proxy.js";
import { type Deployment, persist, TIMEOUT_MS } from "./deployment.js";
import type { RoleProcess } from "./role-process.js";

const FREEZE_MS = 2 * TIMEOUT_MS;
const TRAP_MS = 6000;

export interface Fault {
  readonly name: string;
  /** What it takes away. A fault waits for the last one on any of them, so two brokers are always left. */
  readonly targets: readonly string[];
  /** Resolves once it is undone. False if the moment that it waited for never came. */
  inject(random: number): Promise<boolean | undefined>;
}

export function faultsOf({ kafka, postgres, registry, clickhouse, processes, runtime }: Deployment): Fault[] {
  const pick = <Item>(items: readonly Item[], random: number): Item => items[random % items.length] as Item;
  const onRole = (
    name: string,
    role: string,
    inject: (member: RoleProcess) => Promise<boolean | undefined>,
  ): Fault => ({
    name,
    targets: [role],
    inject: (random) =>
      inject(
        pick(
          processes.filter((member) => member.role === role),
          random,
        ),
      ),
  });
  async function down(stop: () => unknown, forMs: number, start: () => unknown): Promise<undefined> {
    await stop();
    await sleep(forMs);
    await start();
  }
  const freeze = (member: RoleProcess): Promise<undefined> =>
    down(
      () => member.signal("SIGSTOP"),
      FREEZE_MS,
      () => member.signal("SIGCONT"),
    );

  /** The request reaches Postgres at once, or else only when the process wakes. */
  async function freezeAt(member: RoleProcess, text: string, delivered: boolean): Promise<boolean> {
    let frozen: Promise<unknown> | undefined;
    function act({ forward, request }: Interception): void {
      frozen = freeze(member).then(() => delivered || forward(request));
      if (delivered) forward(request);
    }
    const landed = await member.proxy.intercept(text, act, TRAP_MS);
    await frozen;
    return landed;
  }
  function cutAfter({ forward, request, cut }: Interception): void {
    forward(request);
    cut();
  }
  async function addPartitions(): Promise<undefined> {
    for (const topic of [runtime.environment.usageTopic, runtime.environment.factsTopic]) {
      await persist(async () => {
        const count = (await runtime.log.describe(topic)).partitions.length + 1;
        await withAdmin(kafka.brokers, (admin) => admin.createPartitions({ topicPartitions: [{ topic, count }] }));
      });
    }
  }

  const roles = [...new Set(processes.map(({ role }) => role))];
  return [
    ...roles.map((role) =>
      onRole(`kill -9 ${role}`, role, (member) =>
        down(
          () => member.kill(),
          500,
          () => member.start(),
        ),
      ),
    ),
    onRole("SIGSTOP rater", "rater", freeze),
    onRole("SIGSTOP rater in a transaction", "rater", (member) => freezeAt(member, "commit\0", false)),
    clickhouse
      ? onRole("SIGSTOP event-sink after its insert", "event-sink", (member) => freezeAt(member, "commit\0", false))
      : onRole("SIGSTOP event-sink in a COPY", "event-sink", (member) => freezeAt(member, "from stdin", true)),
    ...["rater", "event-sink", "fact-sink"].map((role) =>
      onRole(`cut ${role} after its commit`, role, (member) => member.proxy.intercept("commit\0", cutAfter, TRAP_MS)),
    ),
    {
      name: "kill -9 broker",
      targets: ["kafka"],
      inject(random) {
        const broker = pick(kafka.nodes, random);
        return down(
          () => broker.kill(),
          TIMEOUT_MS,
          () => broker.restart(),
        );
      },
    },
    {
      name: "SIGSTOP broker until its leaders move",
      targets: ["kafka"],
      inject(random) {
        const broker = pick(kafka.nodes, random);
        return down(
          () => broker.pause(),
          FREEZE_MS + TIMEOUT_MS,
          () => broker.resume(),
        );
      },
    },
    { name: "add partitions", targets: ["kafka"], inject: addPartitions },
    { name: "crash Postgres", targets: ["postgres"], inject: () => down(postgres.crash, 500, postgres.restart) },
    ...(clickhouse ? [0, TIMEOUT_MS, 3 * TIMEOUT_MS] : []).map((forMs) => ({
      name: `kill -9 ClickHouse for ${forMs} ms`,
      targets: ["clickhouse"],
      inject: () =>
        down(
          () => clickhouse?.kill(),
          forMs,
          () => clickhouse?.restart(),
        ),
    })),
    { name: "registry outage", targets: ["registry"], inject: () => down(registry.kill, TIMEOUT_MS, registry.restart) },
  ];
}
