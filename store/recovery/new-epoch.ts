import { MeterlineError } from "../../domain/values/error.js";
import { formatInstant } from "../../domain/values/instant.js";
import type { Runtime } from "../runtime.js";
import { newestFacts } from "./detect-restore.js";

export interface Epoch {
  readonly epoch: number;
  /** Facts of earlier epochs after these sequences are void. */
  readonly lanes: readonly { readonly lane: number; readonly afterSequence: number }[];
}

/** Goes on from a restored database. Sequences are used again, so the facts that take them get a new epoch. */
export async function startNewEpoch(runtime: Runtime, { force = false } = {}): Promise<Epoch> {
  const published = await newestFacts(runtime);
  // Halted first, so that no writer that waits for a lane can go on in the old epoch.
  if (force) await runtime.db.query("update environment set halted = coalesce(halted, 'A new epoch is being started')");
  return runtime.db.transaction(async (tx) => {
    await tx.query("select from lanes order by lane for no key update");
    const rows = await tx.query<{ id: string; epoch: number; halted: string | null }>(
      "select id, epoch, halted from environment for update",
    );
    const own = rows[0] as (typeof rows)[number];
    if (own.halted === null) {
      const message =
        "No restore has been detected. If there was one, and the facts topic cannot show it, add --force.";
      throw new MeterlineError("notRestored", message);
    }
    // The backup may be from before an earlier recovery, whose epoch only the topic remembers.
    const used = published.filter((fact) => fact.environmentId === own.id).map((fact) => fact.epoch);
    const epoch = Math.max(own.epoch, ...new Set(used)) + 1;
    await tx.query("update environment set epoch = $1, halted = null", [epoch]);
    // A publisher that outlived the restore may have reported facts that this database never had.
    await tx.query(
      `update cursors c set position = l.last_sequence from lanes l
       where c.name = 'published' and c.lane = l.lane and c.position > l.last_sequence`,
    );
    const lanes = await tx.query<Epoch["lanes"][number]>(
      `insert into epochs (epoch, lane, after_sequence, created_at)
       select $1, lane, last_sequence, $2 from lanes order by lane returning lane, after_sequence as "afterSequence"`,
      [epoch, formatInstant(runtime.clock.nowUs())],
    );
    return { epoch, lanes };
  });
}
