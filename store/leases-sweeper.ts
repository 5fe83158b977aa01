import { DAY_US, formatInstant } from "../domain/values/instant.js";
import { type Barrier, hasPassed, readBarrier } from "./barrier.js";
import { type Role, repeat } from "./role.js";
import type { Runtime } from "./runtime.js";

/** Writes off silent leases, where the setting asks for it, and forgets those that ended a day ago. */
export function startLeaseSweeper(runtime: Runtime): Role {
  const { db, clock, config, logger } = runtime;
  const timeoutMs = config.leaseWriteOffMs;
  let pending: { readonly silentSinceUs: number; readonly barrier: Barrier } | undefined;
  return repeat(runtime, "sweep leases", Math.min(timeoutMs ?? Infinity, 10_000), async () => {
    await db.query(
      `delete from leases where (customer, id) in (
         select customer, id from leases where touched_at < $1 and (settled or (lapses and deadline < $1))
         for update skip locked)`,
      [formatInstant(clock.nowUs() - DAY_US)],
    );
    if (timeoutMs === undefined) return;
    // The time is taken first: whatever was sent before the timeout is behind the barrier, and is rated before any is freed.
    pending ??= { silentSinceUs: clock.nowUs() - timeoutMs * 1000, barrier: await readBarrier(runtime) };
    if (!(await hasPassed(db, pending.barrier))) return;
    const written = await db.query(
      `update leases set written_off = true where (customer, id) in (
         select customer, id from leases where not settled and not lapses and touched_at < $1 and deadline < $1
         for update skip locked)
       returning customer, id, meter, units - rated as unrated`,
      [formatInstant(pending.silentSinceUs)],
    );
    for (const lease of written) logger.warn({ lease }, "A silent lease is written off");
    pending = undefined;
  });
}
