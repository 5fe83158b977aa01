import { once } from "node:events";
import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";
import { type MessagePort, Worker } from "node:worker_threads";
import type { Config } from "../../infra/config/config.js";
import type { WorkerRole } from "../../infra/config/roles.js";
import type { Role } from "../runtime/index.js";

export interface ThreadData {
  readonly config: Config;
  readonly roles: readonly WorkerRole[];
  /** Joins the rater's thread and the sinks'. */
  readonly port: MessagePort | undefined;
}

/** Small enough to stay in the processor's cache, which saves more than rarer collections would. */
const YOUNG_GENERATION_MB = 48;

/** Runs roles in a worker thread with its own connections. An error that escapes them ends the process. */
export async function startRoleThread(workerData: ThreadData): Promise<Role> {
  // Collecting in parallel shortens a pause only where a core is idle, and costs a tenth more CPU.
  if (availableParallelism() <= 4) setFlagsFromString("--no-parallel-scavenge");
  // V8 otherwise lets a heap grow to four times what is alive in it.
  setFlagsFromString("--heap-growing-percent=40");
  const worker = new Worker(new URL("./thread-main.js", import.meta.url), {
    workerData,
    transferList: workerData.port && [workerData.port],
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
  });
  await once(worker, "message");
  return {
    async stop(): Promise<void> {
      worker.postMessage("stop");
      await once(worker, "message");
      await worker.terminate();
    },
  };
}
