import { caughtUp } from "../../store/lanes/index.js";
import type { Runtime } from "../runtime/index.js";
import { Closer } from "./closer.js";
import { Finalizer } from "./finalizer.js";
import { openAllPeriods } from "./opener.js";
import { ThresholdWatch } from "./threshold-watch.js";

/** Opens, closes and finalizes all that is due, where the rater and the sinks are running and have caught up. */
export async function catchUpInvoicing(runtime: Runtime): Promise<void> {
  const [closer, finalizer] = [new Closer(runtime), new Finalizer(runtime)];
  const { signal } = new AbortController();
  await openAllPeriods(runtime);
  await new ThresholdWatch(runtime).step(signal);
  while (await closer.step(signal));
  await caughtUp(runtime);
  while (await finalizer.step());
}
