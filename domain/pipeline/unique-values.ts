import { lineFor } from "../accounts/index.js";
import { keeperOf, type Target, windowOf } from "../billing/index.js";
import { digest, intervalAt } from "../values/index.js";
import type { Claims, UniqueClaim } from "./claims.js";
import type { Resolved } from "./resolve.js";

/** Decides which of a batch's events count a distinct value: the first to arrive in the earliest slice that has it. */
export class UniqueValues {
  readonly #contenders = new Map<string, UniqueClaim & { readonly target: Target }>();
  /** With the slice that counted the value until now, if one did. */
  readonly #winners = new Map<Target, number | null>();

  note({ period, targets }: Resolved, timeUs: number): void {
    for (const target of targets) {
      const { reading, parts, part } = target;
      if (reading.unique === null) continue;
      const { revision } = period;
      const lineId = lineFor(period, target, keeperOf(target)).id;
      const key = digest(lineId, revision, windowOf(target, timeUs), reading.unique);
      const runsOn = reading.meter.sharing === "distinct" && (parts.length > 1 || part.slices.length > 1);
      const sliceUs = runsOn ? intervalAt(part.slices, timeUs).fromUs : null;
      const rival = this.#contenders.get(key);
      if (rival && (rival.sliceUs ?? 0) <= (sliceUs ?? 0)) continue;
      this.#contenders.set(key, { key, lineId, revision, sliceUs, target });
    }
  }

  async claim(claims: Claims): Promise<void> {
    if (this.#contenders.size === 0) return;
    const firsts = await claims.uniques([...this.#contenders.values()]);
    for (const [key, { target }] of this.#contenders) {
      if (firsts.has(key)) this.#winners.set(target, firsts.get(key) ?? null);
    }
  }

  /** Undefined where the event does not count its value. Null where the value is new. */
  takenFromUs(target: Target): number | null | undefined {
    return this.#winners.get(target);
  }
}
