import { type Role, repeat, together } from "../../store/role.js";
import type { Runtime } from "../../store/runtime.js";
import { Closer } from "./closer.js";
import { Finalizer } from "./finalizer.js";
import { Opener } from "./opener.js";

export { openAllPeriods } from "./opener.js";

const INTERVAL_MS = 250;

/** Several may run at once: each step decides under a lock whether it is still to be done. */
export async function startInvoicer(runtime: Runtime): Promise<Role> {
  const opener = new Opener(runtime);
  const closer = new Closer(runtime);
  const finalizer = new Finalizer(runtime);
  return together(
    repeat(runtime, "open periods", INTERVAL_MS, (signal) => opener.step(signal)),
    repeat(runtime, "close periods", INTERVAL_MS, (signal) => closer.step(signal)),
    repeat(runtime, "finalize invoices", INTERVAL_MS, () => finalizer.step()),
  );
}
