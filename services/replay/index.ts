import { MeterlineError } from "../../domain/values/index.js";
import { thawing } from "../../store/archive/index.js";
import { nextJob, setStatus, sweepIdleJobs } from "../../store/replay/index.js";
import { type Role, type Runtime, repeat, together } from "../runtime/index.js";
import { Interrupted, JobRun } from "./job-run.js";
import { runJob } from "./run-job.js";

export { redoPromotion } from "./redo-promotion.js";

const POLL_INTERVAL_MS = 100;
const SWEEP_INTERVAL_MS = 3_600_000;
/** Trying again cannot mend these. Any other failure, such as an outage, is retried from the job's last step. */
const REFUSALS = ["unknownEvent", "invalidCatalog", "rawEventsLost", "archiveUnreadable", "erased"];

/** Runs replay jobs, oldest first. */
export async function startReplay(runtime: Runtime): Promise<Role> {
  const jobs = repeat(runtime, "replay", POLL_INTERVAL_MS, async (stopping) => {
    const job = await nextJob(runtime.db);
    if (job === undefined) return false;
    try {
      await runOrFail(new JobRun(runtime, job, stopping));
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
    }
    return true;
  });
  const sweeper = repeat(runtime, "replay sweep", SWEEP_INTERVAL_MS, () => sweepIdleJobs(runtime));
  return together(jobs, sweeper);
}

async function runOrFail(run: JobRun): Promise<void> {
  try {
    await thawing(run.runtime, () => runJob(run));
  } catch (error) {
    if (!(error instanceof MeterlineError && REFUSALS.includes(error.code))) throw error;
    await run.step((tx) => setStatus(tx, run.job.id, "failed", run.runtime.clock.nowUs(), error.message));
  }
}
