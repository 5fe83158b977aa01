import type { UsageEvent } from "../events/index.js";
import { emptyTally, type Tally } from "../metering/index.js";
import { grouped } from "../values/index.js";
import { type Gauges, LastLevels, type Level, levelsOf } from "./gauge.js";
import { addHeld, gaugesOf } from "./held.js";
import type { Series, TallyOf } from "./measure.js";
import type { Terms } from "./terms.js";

/** Follows a cycle's levels in order of time. Each counts to the cycle's end, until the next takes that back. */
export class LevelWalk {
  readonly #gauges: Gauges;
  readonly #last = new LastLevels();
  /** By line key: the time that no price covers. */
  readonly #unpriced = new Map<string, { readonly series: Series; readonly tally: Tally }>();
  /** The cuts that are still to come, and the cycle's end. */
  readonly #endsUs: number[];

  /**
   * `onSample` is told of each series before it changes. With `cutsUs`, in order, a level counts only to the next of
   * them and is added again there, so that the time between two cuts has what was held in it.
   */
  constructor(
    private readonly terms: Terms,
    private readonly tallyOf: TallyOf,
    private readonly onSample: (series: Series, timeUs: number) => void,
    cutsUs: readonly number[],
  ) {
    this.#gauges = grouped(gaugesOf(terms), ({ meter }) => meter.spec.event);
    this.#endsUs = [...cutsUs, terms.cycle.endUs];
  }

  add(event: UsageEvent): void {
    this.reach(event.timeUs);
    for (const level of levelsOf(this.#gauges, event)) this.set(level);
  }

  /** One from before the cycle counts from its start. */
  set(level: Level): void {
    const before = this.#last.set(level);
    if (before === level) return;
    const fromUs = Math.max(level.event.timeUs, this.terms.cycle.startUs);
    if (before) this.#hold(before, fromUs, -1n);
    this.#hold(level, fromUs, 1n);
  }

  /** Passes the cuts up to this time. */
  reach(timeUs: number): void {
    while (this.#endsUs.length > 1 && (this.#endsUs[0] as number) <= timeUs) {
      const fromUs = this.#endsUs.shift() as number;
      for (const level of this.#last.held()) this.#hold(level, fromUs, 1n);
    }
  }

  #hold(level: Level, fromUs: number, sign: 1n | -1n): void {
    addHeld(this.terms, level, { fromUs, toUs: this.#endsUs[0] as number }, sign, (series, part) => {
      if (part.covers) {
        this.onSample(series, fromUs);
        return this.tallyOf(series, part);
      }
      if (part.charge.spec.unlimited) return undefined;
      const key = series.run.keyOf(part, series.groupKey);
      if (!this.#unpriced.has(key)) this.#unpriced.set(key, { series, tally: emptyTally() });
      return this.#unpriced.get(key)?.tally;
    });
  }

  /** A series that has held a level with no price. */
  get unpriced(): Series | undefined {
    return [...this.#unpriced.values()].find(({ tally }) => tally.value !== 0n)?.series;
  }
}
