import type { Problem } from "../documents/index.js";
import { type Interval, invariant } from "../values/index.js";
import type { Catalog } from "./catalog.js";
import type { Plan } from "./plan.js";
import { type CatalogVersion, isScheduledAfter, timelineOf } from "./timeline.js";

/** The version that a promoted replay named. It prices the plans that were taken up by `atUs`. */
export interface Pin {
  readonly version: number;
  readonly atUs: number;
}

/** A promoted replay of every customer. It also pins those of its cycles that had no usage yet. */
export interface Repricing extends Pin, Interval {}

/** Every version of the catalog, and which of them a period is pinned to. */
export class CatalogHistory {
  /** The last that was applied. Its settings hold, though its meters and prices may wait for their date. */
  readonly current: CatalogVersion | undefined;
  readonly #byNumber: ReadonlyMap<number, CatalogVersion>;
  readonly #timeline: readonly CatalogVersion[];
  readonly #trials = new Map<CatalogVersion, CatalogHistory>();

  /** `versions` is oldest first. */
  constructor(
    readonly versions: readonly CatalogVersion[],
    readonly repricings: readonly Repricing[] = [],
    private readonly tried?: CatalogVersion,
  ) {
    this.#byNumber = new Map(versions.map((entry) => [entry.version, entry]));
    this.#timeline = timelineOf(versions);
    this.current = versions.findLast((entry) => entry.effectiveUs !== null);
  }

  /** The latest whose date is not still to come at this time, or else the first. */
  inEffect(timeUs: number): CatalogVersion | undefined {
    return this.#timeline.findLast((entry) => !isScheduledAfter(entry, timeUs)) ?? this.#timeline[0];
  }

  /** What was in force when this version took effect, or was tried. One that was only tried never is. */
  inForceBefore({ version, effectiveUs, createdUs = Infinity }: CatalogVersion): CatalogVersion | undefined {
    const timeUs = effectiveUs || createdUs;
    // A scheduled version follows those that were applied while it waited.
    const earlier = this.versions.filter(
      (entry) => entry.version < version || (effectiveUs !== null && (entry.createdUs ?? Infinity) < effectiveUs),
    );
    const timeline = timelineOf(earlier.filter((entry) => entry.version !== version));
    return timeline.findLast(
      (entry) => !isScheduledAfter(entry, timeUs) && (entry.version < version || entry.effectiveUs !== effectiveUs),
    );
  }

  /** Those whose date is still to come at this time, in order. */
  scheduled(timeUs: number): CatalogVersion[] {
    return this.#timeline.filter((entry) => isScheduledAfter(entry, timeUs));
  }

  /** For a replay under this version. Only here do the plans of a version that is not applied have periods. */
  trying(version: number | null): CatalogHistory {
    const entry = version === null ? undefined : this.#byNumber.get(version);
    if (entry?.effectiveUs !== null || entry === this.tried) return this;
    if (!this.#trials.has(entry)) this.#trials.set(entry, new CatalogHistory(this.versions, this.repricings, entry));
    return this.#trials.get(entry) as CatalogHistory;
  }

  has(version: number): boolean {
    return this.#byNumber.has(version);
  }

  get(version: number): Catalog {
    const entry = this.#byNumber.get(version);
    invariant(entry, `catalog version ${version} exists`);
    return entry.catalog;
  }

  at(timeUs: number): CatalogVersion | undefined {
    return this.#timeline.findLast((entry) => (entry.effectiveUs as number) <= timeUs);
  }

  /** The versions that take effect after this time, in order. */
  after(timeUs: number): CatalogVersion[] {
    return this.#timeline.filter((entry) => (entry.effectiveUs as number) > timeUs);
  }

  /** For a cycle that has nothing stored yet. */
  repricingOf(startUs: number, endUs: number): Pin | null {
    const found = this.repricings.findLast(
      ({ fromUs, toUs, atUs }) => fromUs < endUs && startUs < toUs && startUs <= atUs,
    );
    return found ? { version: found.version, atUs: found.atUs } : null;
  }

  /**
   * The version for a plan that is taken up at this time. A subscription to a plan which that version lacks takes the
   * first later version with the plan, or else the last one that had it. `plan` is null for the default plan.
   */
  versionFor(plan: string | null, startUs: number): CatalogVersion | undefined {
    const inEffect = this.at(startUs);
    if (inEffect && planIn(inEffect.catalog, plan)) return inEffect;
    if (plan === null) return undefined;
    const having = this.#timeline.filter((entry) => entry.catalog.plans.has(plan));
    return having.find((entry) => (entry.effectiveUs as number) > startUs) ?? having.at(-1);
  }

  /** The plan in any applied version, for what no version may change: its period and currency. Null is the default plan. */
  anyPlan(plan: string | null): Plan | undefined {
    const has = (entry: CatalogVersion): boolean => planIn(entry.catalog, plan) !== undefined;
    const entry = this.#timeline.findLast(has) ?? this.tried;
    return entry && planIn(entry.catalog, plan);
  }

  /** A period's bounds and currency are part of what it is, so they cannot change under rated usage. */
  *checkSuccessor(next: Catalog): Generator<Problem> {
    for (const name of [...next.plans.keys(), null]) {
      const [before, after] = [this.anyPlan(name), planIn(next, name)];
      if (!before || !after) continue;
      const [was, is] = [before, after].map((plan) => `by the ${plan.spec.period} in ${plan.currency}`);
      if (was === is) continue;
      const message = `bills ${was}, and cannot change to ${is} now that usage is rated: subscribe customers to a new plan`;
      yield { path: name === null ? ["defaultPlan"] : ["plans", name], message };
    }
  }
}

/** Null is the default plan. */
export function planIn(catalog: Catalog, plan: string | null): Plan | undefined {
  return plan === null ? catalog.defaultPlan : catalog.plans.get(plan);
}
