import { DAY_US } from "../../domain/values/index.js";
import { archiveHistory, thawCorrected } from "../../store/archive/index.js";
import { type Role, type Runtime, repeat, together } from "../runtime/index.js";

const THAW_INTERVAL_MS = 10_000;
const CHECK_INTERVAL_MS = 60_000;
const RUN_INTERVAL_US = 3_600_000_000;

/** Archives once an hour, also after a failure. The first run waits a minute, so a command that ends sooner starts none. */
export function startArchiving(runtime: Runtime): Role {
  const { config, clock } = runtime;
  if (config.archive === undefined) return together();
  let dueUs = clock.nowUs() + (CHECK_INTERVAL_MS / 2) * 1000;
  async function archiveIfDue(signal: AbortSignal): Promise<void> {
    if (config.archive?.retention === undefined || clock.nowUs() < dueUs) return;
    dueUs = clock.nowUs() + RUN_INTERVAL_US;
    await archiveHistory(runtime, { thawedForUs: DAY_US, signal });
  }
  return together(
    repeat(runtime, "archive history", CHECK_INTERVAL_MS, archiveIfDue),
    repeat(runtime, "thaw corrected periods", THAW_INTERVAL_MS, () => thawCorrected(runtime)),
  );
}
