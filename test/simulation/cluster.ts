import { type Logger, pino } from "pino";
import { messageOf } from "../../domain/values/index.js";
import { readConfig } from "../../infra/config/config.js";
import { environmentNamed } from "../../infra/config/environment.js";
import { localHandover } from "../../services/handover/index.js";
import { startInvoicer } from "../../services/invoicer/index.js";
import { startRater } from "../../services/rater/index.js";
import { startReplay } from "../../services/replay/index.js";
import type { Runtime } from "../../services/runtime/index.js";
import { startEventSink, startFactSink } from "../../services/sink/index.js";
import { CatalogCache } from "../../store/catalog/index.js";
import { ensureLanes } from "../../store/lanes/index.js";
import type { Engine } from "./engine.js";
import { InjectedFault, Process, type Scheduler } from "./scheduler.js";
import { DEADLOCK, SimulatedDatabase } from "./simulated-database.js";
import { SimulatedLog } from "./simulated-log.js";

/** The addresses only select the deployed mode. Nothing connects to them. */
const CONFIG = readConfig(
  { DATABASE_URL: "postgres://simulated.invalid", KAFKA_BROKERS: "simulated.invalid:1", METERLINE_PARTITIONS: "2" },
  undefined,
);
export const ENVIRONMENT = environmentNamed(CONFIG.environmentKey);

const SERVICES = [
  { name: "rater", start: startRater, twice: 1 },
  { name: "event-sink", start: startEventSink, twice: 0.25 },
  { name: "fact-sink", start: startFactSink, twice: 0.25 },
  { name: "invoicer", start: startInvoicer, twice: 0.25 },
  { name: "replay", start: startReplay, twice: 0.5 },
];

/** As `serve` runs them, with the rater's batches handed to the sinks. */
async function startTogether(runtime: Runtime): Promise<void> {
  const handover = localHandover(runtime.clock);
  for (const start of [startRater, startEventSink, startFactSink]) await start(runtime, handover);
}

interface Slot {
  readonly name: string;
  start(runtime: Runtime): Promise<unknown>;
  process?: Process;
}

/** The real services, each in a process of its own, on the simulated servers. */
export class Cluster {
  readonly log: SimulatedLog;
  readonly database: SimulatedDatabase;
  /** Errors that no fault explains. A retry may hide them from the books, and they fail the seed all the same. */
  readonly surprises = new Set<string>();
  readonly #slots: Slot[];
  readonly #processes: Process[] = [];

  constructor(
    readonly engine: Engine,
    readonly scheduler: Scheduler,
    readonly losesFacts: boolean,
  ) {
    const { random } = scheduler;
    const lossyTopic = losesFacts ? ENVIRONMENT.factsTopic : undefined;
    this.log = new SimulatedLog(scheduler, { splitBrain: random.chance(0.25), lossyTopic });
    this.database = new SimulatedDatabase(engine, scheduler);
    this.#slots = SERVICES.flatMap(({ name, start, twice }) =>
      (random.chance(twice) ? [1, 2] : [1]).map((number) => ({ name: `${name} ${number}`, start })),
    );
    if (random.chance(0.5)) {
      const [rater] = this.#slots as [Slot];
      // With no sinks but its own, they own every partition.
      const others = random.chance(0.5) ? /^rater 1/ : /^rater 1|sink/;
      this.#slots = [{ ...rater, start: startTogether }, ...this.#slots.filter(({ name }) => !others.test(name))];
    }
  }

  /** Creates the topics and the lanes. */
  async prepare(): Promise<void> {
    this.spawn("setup", async ({ db, log, config }) => {
      await log.ensureTopic(ENVIRONMENT.usageTopic, config.partitions);
      await log.ensureTopic(ENVIRONMENT.factsTopic, config.partitions);
      await ensureLanes(db, await log.describe(ENVIRONMENT.usageTopic));
    });
    await this.scheduler.run(Infinity);
  }

  /** Starts each service that is not running, with this chance. */
  restart(probability: number): void {
    for (const slot of this.#slots) {
      if (slot.process?.alive || !this.scheduler.random.chance(probability)) continue;
      slot.process = this.spawn(slot.name, (runtime) => slot.start(runtime).then(() => new Promise(() => undefined)));
    }
  }

  /** Those of a service that are running. */
  running(service: string): Process[] {
    return this.#slots.flatMap(({ name, process }) => (name.startsWith(service) && process?.alive ? [process] : []));
  }

  /** The process ends when `work` does. `committed` gets the result of each of its transactions that commits. */
  spawn<Result>(
    name: string,
    work: (runtime: Runtime) => Promise<unknown>,
    committed?: (result: Result) => void,
  ): Process {
    const process = new Process(name);
    this.#processes.push(process);
    const logger = this.#loggerOf(process);
    const runtime: Runtime = {
      config: CONFIG,
      environment: ENVIRONMENT,
      db: this.database.connect(process, committed as (result: unknown) => void),
      log: this.log.connect(process, logger),
      registry: undefined,
      catalogs: new CatalogCache(),
      clock: this.scheduler.clockOf(process),
      logger,
      close: async () => undefined,
    };
    this.scheduler.note(`${name} starts`);
    void work(runtime)
      .catch((error: unknown) => this.#hear(process, "It failed", error))
      .finally(() => {
        process.alive = false;
      });
    return process;
  }

  async stop(): Promise<void> {
    for (const process of this.#processes) if (process.alive) await this.scheduler.crash(process);
  }

  #loggerOf(process: Process): Logger {
    const logMethod = ([fields, message]: unknown[]) => {
      const { err } = fields as { err?: unknown };
      if (err !== undefined) this.#hear(process, String(message), err);
    };
    return pino({ level: "warn", hooks: { logMethod } }, { write: () => undefined });
  }

  #hear(process: Process, message: string, error: unknown): void {
    this.scheduler.note(`${process.name}: ${message}: ${messageOf(error)}`);
    // Retention can overtake a reader between its look at a topic and its read.
    const { code } = error as { code?: string };
    if (error instanceof InjectedFault || code === DEADLOCK || code === "offsetOutOfRange") return;
    const stack = (error as Error).stack?.split("\n").slice(0, 4).join("\n");
    this.surprises.add(`${process.name}: ${message}: ${stack}`);
  }
}

/** For a command whose meaning depends on the instant at which it reads the clock. */
export function stoppedAt(runtime: Runtime, nowUs: number): Runtime {
  return { ...runtime, clock: { ...runtime.clock, nowUs: () => nowUs } };
}
