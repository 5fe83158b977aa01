import type { UsageEvent } from "../events/index.js";
import { emptyTally, type Tally } from "../metering/index.js";
import { grouped } from "../values/index.js";
import { type Gauges, LastLevels, type Level, levelsOf } from "./gauge.js";
import { addHeld, gaugesOf, type HeldIn } from "./held.js";
import type { Series, TallyOf } from "./measure.js";
import type { Terms } from "./terms.js";

/** Follows a cycle's levels in order of time. Each counts to the cycle's end, until the next takes that back. */
export class LevelWalk {
  readonly #gauges: Gauges;
  readonly #last = new LastLevels();
  /** By line key: the time that no price covers. */
  readonly #unpriced = new Map<string, { readonly series: Series; readonly tally: Tally }>();

  /** `onSample` is told of each series before it changes. */
  constructor(
    private readonly terms: Terms,
    private readonly tallyOf: TallyOf,
    private readonly onSample: (series: Series, timeUs: number) => void,
  ) {
    this.#gauges = grouped(gaugesOf(terms), ({ meter }) => meter.spec.event);
  }

  add(event: UsageEvent): void {
    for (const level of levelsOf(this.#gauges, event)) this.set(level);
  }

  /** One from before the cycle counts from its start. */
  set(level: Level): void {
    const before = this.#last.set(level);
    if (before === level) return;
    const { startUs, endUs } = this.terms.cycle;
    const rest = { fromUs: Math.max(level.event.timeUs, startUs), toUs: endUs };
    const heldIn: HeldIn = (series, part) => {
      if (part.covers) {
        this.onSample(series, rest.fromUs);
        return this.tallyOf(series, part);
      }
      if (part.charge.spec.unlimited) return undefined;
      const key = series.run.keyOf(part, series.groupKey);
      if (!this.#unpriced.has(key)) this.#unpriced.set(key, { series, tally: emptyTally() });
      return this.#unpriced.get(key)?.tally;
    };
    if (before) addHeld(this.terms, before, rest, -1n, heldIn);
    addHeld(this.terms, level, rest, 1n, heldIn);
  }

  /** A series that has held a level with no price. */
  get unpriced(): Series | undefined {
    return [...this.#unpriced.values()].find(({ tally }) => tally.value !== 0n)?.series;
  }
}
