import { WORKER_ROLES, type WorkerRole } from "../../infra/config/roles.js";
import { type Handover, localHandover } from "../handover/index.js";
import { type Role, type Runtime, supervise, together } from "../runtime/index.js";
import { guardedLog } from "./quarantine/guarded-log.js";

type Start = (runtime: Runtime, handover: Handover) => Promise<Role>;

/** Each is loaded only where it runs. */
const WORKERS: Record<WorkerRole, () => Promise<Start>> = {
  ingest: async () => (await import("../ingest/index.js")).startIngest,
  rater: async () => (await import("../rater/index.js")).startRater,
  "event-sink": async () => (await import("../sink/index.js")).startEventSink,
  "fact-sink": async () => (await import("../sink/index.js")).startFactSink,
  invoicer: async () => (await import("../invoicer/index.js")).startInvoicer,
  replay: async () => (await import("../replay/index.js")).startReplay,
};

/** Starts them in this thread. If one cannot start, the others are stopped. */
export function startRoles(runtime: Runtime, names: readonly WorkerRole[] = WORKER_ROLES): Promise<Role> {
  return supervise(runtime, () => startEach(runtime, names, ({ log }) => log));
}

/** As `startRoles`, for a process that is started again when it dies: a record that ends it is then set aside. */
export function startGuardedRoles(runtime: Runtime, names: readonly WorkerRole[], handover?: Handover): Promise<Role> {
  return supervise(runtime, () => startEach(runtime, names, guardedLog, handover));
}

/** Whether a process with these roles has both ends of a handover. */
export function handsOver(names: readonly WorkerRole[]): boolean {
  return (["rater", "event-sink", "fact-sink"] as const).every((name) => names.includes(name));
}

async function startEach(
  runtime: Runtime,
  names: readonly WorkerRole[],
  logFor: (runtime: Runtime, role: WorkerRole) => Runtime["log"],
  handover: Handover = handsOver(names) ? localHandover(runtime.clock) : {},
): Promise<Role> {
  const started: Role[] = [];
  try {
    for (const name of names) {
      const start = await WORKERS[name]();
      const own = { ...runtime, logger: runtime.logger.child({ role: name }) };
      started.push(await start({ ...own, log: logFor(own, name) }, handover));
    }
  } catch (error) {
    await together(...started).stop();
    throw error;
  }
  return together(...started);
}
