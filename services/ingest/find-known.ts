import { identityKey, type UsageEvent } from "../../domain/events/index.js";
import { DAY_US } from "../../domain/values/index.js";
import { type Thawer, thawing } from "../../store/archive/index.js";
import { historyIn } from "../../store/history/index.js";
import { claimedChecksums } from "../../store/pipeline/index.js";

/** The identity keys of those events that the rater has taken in, whether it could price them or not. */
export async function findKnown(runtime: Thawer, events: readonly UsageEvent[]): Promise<Set<string>> {
  const { db, config, clock } = runtime;
  const known = new Set((await claimedChecksums(db, events.map(identityKey))).keys());
  // Only history remembers what is older than a dedup window, and it is slower to search.
  const keptFromUs = clock.nowUs() - (config.dedupWindowDays ?? Infinity) * DAY_US;
  const old = events.filter((event) => event.timeUs < keptFromUs && !known.has(identityKey(event)));
  const stored = await thawing(runtime, () => historyIn(db).events.takenIn(old));
  return new Set([...known, ...stored.map(identityKey)]);
}
