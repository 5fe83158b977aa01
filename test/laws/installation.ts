import { expect } from "vitest";
import { compileCatalog } from "../../domain/catalog/index.js";
import { formatInstant, type Json, type JsonObject, MeterlineError } from "../../domain/values/index.js";
import { grantRequestSchema } from "../../domain/wallet/index.js";
import type { Sql } from "../../infra/db/database.js";
import type { Runtime } from "../../services/runtime/index.js";
import { applyCatalog } from "../../store/catalog/index.js";
import { makeChange, toAmend, toCancel, toSubscribe } from "../../store/cycles/index.js";
import { listInvoices, requestAtTheirEnds } from "../../store/invoicing/index.js";
import { reconcile } from "../../store/reconciliation/index.js";
import { queueReplay } from "../../store/replay/index.js";
import { createGrant, revokeGrant } from "../../store/wallet/index.js";
import { microsOf } from "../model/calendar.js";
import type { CatalogDocument, GrantDocument } from "../model/inputs.js";
import { Cluster, ENVIRONMENT, stoppedAt } from "../simulation/cluster.js";
import type { Engine } from "../simulation/engine.js";
import { Random } from "../simulation/random.js";
import { Scheduler } from "../simulation/scheduler.js";
import { settle } from "../simulation/settle.js";
import { LAST, type Request } from "./agreed.js";
import type { Books, Statement } from "./books.js";

export const MONTHS = ["2024-12-01", "2025-03-01", "2025-04-01"];

/** A catalog that is applied before anything is rated holds from the beginning of time. So another customer goes first. */
function catalogOf(document: CatalogDocument) {
  return compileCatalog({
    ...document,
    meters: { ...document.meters, first: { event: "first", aggregation: "count" } },
    plans: { ...document.plans, first: { period: "year", charges: { first: { unlimited: true } } } },
    invoicing: { finalize: "manual", grace: "P1000D" },
  } as unknown as Json);
}

/** The real services on Postgres, with the simulation's log and clock and none of its faults. Each step is waited out. */
export class Installation implements Books {
  readonly #ids = new Map<string, string>();
  #sent = 0;

  private constructor(readonly cluster: Cluster) {}

  /** It empties the engine. */
  static async open(engine: Engine, catalog: CatalogDocument, nowUs: number): Promise<Installation> {
    await engine.reset();
    const scheduler = new Scheduler(new Random("laws"), nowUs, { faultRate: 0, stickiness: 0.95 });
    const books = new Installation(new Cluster(engine, scheduler, false));
    await books.cluster.prepare();
    books.cluster.restart(1);
    await books.apply(catalog);
    await books.transact((runtime, tx) => makeChange(runtime, tx, toSubscribe("first", { plan: "first" })));
    await books.send([{ id: "1", customer: "first", type: "first", time: formatInstant(scheduler.nowUs) }], 1);
    return books;
  }

  moveTo(timeUs: number): void {
    this.cluster.scheduler.nowUs = Math.max(this.cluster.scheduler.nowUs, timeUs);
  }

  /** At the very instant that the story names. */
  apply(document: CatalogDocument, atUs = this.cluster.scheduler.nowUs): Promise<unknown> {
    if (atUs > this.cluster.scheduler.nowUs)
      return this.run((runtime) => applyCatalog(runtime, catalogOf(document), atUs));
    return this.run((runtime) => applyCatalog(stoppedAt(runtime, atUs), catalogOf(document)));
  }

  async request({ kind, at, askedAt, fields, root }: Request): Promise<void> {
    const { id } = await this.transact((running, tx) => {
      const [runtime, target] = [stoppedAt(running, microsOf(askedAt)), this.#ids.get(root)];
      if (kind === "subscribe")
        return makeChange(runtime, tx, toSubscribe("acme", { start: at, ...fields } as JsonObject));
      if (kind === "amend") return makeChange(runtime, tx, toAmend(target, { at, ...fields } as JsonObject));
      return makeChange(runtime, tx, toCancel(target, { us: microsOf(at), isDate: false }));
    });
    if (kind === "subscribe") this.#ids.set(root, id);
  }

  async grant({ customer, ...request }: GrantDocument): Promise<void> {
    await this.transact((runtime, tx) => createGrant(runtime, tx, customer, grantRequestSchema.parse(request)));
  }

  async revoke(id: string): Promise<void> {
    await this.transact((runtime, tx) => revokeGrant(runtime, tx, "acme", id));
  }

  async send(events: readonly object[], lanes: number): Promise<void> {
    if (events.length === 0) return;
    const records = events.map((event) => ({ key: null, value: JSON.stringify(event) }));
    await this.run(({ log }) => log.append(ENVIRONMENT.usageTopic, records, this.#sent++ % lanes));
  }

  async replay(document?: CatalogDocument): Promise<void> {
    await this.transact((runtime, tx) => queueReplay(runtime, tx, {}, document && catalogOf(document)));
  }

  async close(): Promise<void> {
    this.moveTo(microsOf(LAST));
    await this.run(async () => undefined);
    const periods = await this.cluster.engine.query<{ id: string; endUs: number }>(
      `select id, end_at as "endUs" from periods
       where book = 0 and customer = 'acme' and closed_at is null and (carried_facts > 0 or (not retired and start_at < $1))
       order by end_at, start_at`,
      [LAST],
    );
    for (const { id, endUs } of periods) {
      this.moveTo(endUs);
      // One that makes no invoice cannot be asked for through the API, and would wait out its grace time.
      await this.run(({ db }) => requestAtTheirEnds(db, [{ id, customer: "acme", startUs: 0 }]));
    }
  }

  /** The books must also reconcile, whatever the story. */
  async read(): Promise<Statement> {
    const { engine } = this.cluster;
    const { discrepancies, complete } = await this.run((runtime) => reconcile(runtime, {}));
    expect({ discrepancies, complete }).toEqual({ discrepancies: [], complete: true });
    const { data } = await this.run((runtime) => listInvoices(runtime, { customer: "acme", limit: 1000 }));
    const grants = await engine.query<{ rest: string }>(
      "select trim_scale(amount - used) as rest from grants where period_id is null",
    );
    const [{ count }] = await engine.query<{ count: number }>(
      "select count(*) from processed_usage_facts where external_customer_id = 'acme'",
    );
    const invoices = data.filter(
      ({ status, periodStart }) => status === "final" || microsOf(periodStart) < microsOf(LAST),
    );
    expect(invoices.filter(({ status, lines }) => status !== "final" && lines.length > 0)).toEqual([]);
    return { invoices, left: grants.map(({ rest }) => rest), factCount: count };
  }

  /** As by hand, behind the services' backs. The rater then reads the account again. */
  async damage(statement: string): Promise<void> {
    await this.cluster.engine.query(statement);
    await this.cluster.engine.query("update accounts set holder = 0");
  }

  /** Undefined where the product refuses the request. */
  attempt<Result>(work: (runtime: Runtime) => Promise<Result>): Promise<Result | undefined> {
    const isRefusal = (error: unknown) => error instanceof MeterlineError && /^invalid|Conflict$/.test(error.code);
    return this.run((runtime) =>
      work(runtime).catch((error) => (isRefusal(error) ? undefined : Promise.reject(error))),
    );
  }

  transact<Result>(work: (runtime: Runtime, tx: Sql) => Promise<Result>): Promise<Result> {
    return this.run((runtime) => runtime.db.transaction((tx) => work(runtime, tx)));
  }

  async run<Result>(work: (runtime: Runtime) => Promise<Result>): Promise<Result> {
    let result: Result | undefined;
    const command = this.cluster.spawn("operator", async (runtime) => {
      result = await work(runtime);
    });
    await settle(this.cluster, undefined, () => {
      if (this.cluster.surprises.size > 0) throw new Error([...this.cluster.surprises].join("\n"));
      return !command.alive;
    });
    return result as Result;
  }
}
