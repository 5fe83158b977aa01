import { isDeepStrictEqual } from "node:util";
import type { LeaseRequest } from "../../domain/enforcement/lease.js";
import { formatInstant } from "../../domain/values/instant.js";
import { acquireLease, returnLeases } from "../../store/leases.js";
import type { Runtime } from "../../store/runtime.js";
import type { Cluster } from "./cluster.js";
import type { History } from "./history.js";
import type { Producers } from "./producers.js";

/** Nodes that take a lease, spend it and return it. One that crashes leaves its lease held. */
export class LeaseHolders {
  constructor(
    private readonly cluster: Cluster,
    private readonly history: History,
    private readonly producers: Producers,
  ) {}

  async start(): Promise<void> {
    const { engine, scheduler } = this.cluster;
    const periods = await engine.query<{ periodId: string; customer: string }>(
      `select id as "periodId", customer from periods where book = 0 and not retired and start_at <= $1 and $1 < end_at`,
      [formatInstant(scheduler.nowUs)],
    );
    if (periods.length === 0) return;
    const id = `lease-${scheduler.nowUs}-${scheduler.random.int(0, 1e9)}`;
    const terms = { sequence: 1, meter: "units", timeUs: scheduler.nowUs, durationMs: 60_000, need: "4", want: "10" };
    const request = { id, owner: id, ...terms, ...scheduler.random.pick(periods) };
    this.cluster.spawn("node", (runtime) => this.#hold(runtime, request));
  }

  async #hold(runtime: Runtime, request: LeaseRequest): Promise<void> {
    const { id, customer, timeUs } = request;
    const answer = await acquireLease(runtime, request);
    if (answer.status !== "granted" || answer.shortage) return;
    const again = await acquireLease(runtime, request);
    if (!isDeepStrictEqual(again, JSON.parse(JSON.stringify(answer)))) throw new Error(`${id} got two answers`);

    const used = this.cluster.scheduler.random.int(1, 4);
    const properties = { user: "u1", region: "eu" };
    const event = { id, customer, type: "call", time: formatInstant(timeUs), quantity: `${used}`, properties };
    const value = JSON.stringify({ ...event, leases: { units: id } });
    this.history.leases.set(id, used);
    for (const lane of [this.producers.anyLane(), this.producers.anyLane()]) this.producers.send(lane, [value]);

    await returnLeases(runtime, [{ id, customer, used: `${used}` }]);
    const late = await acquireLease(runtime, { ...request, sequence: 2 });
    if (late.status !== "ended") throw new Error(`${id} was renewed after its return`);
  }
}
