import type { Level } from "../billing/index.js";
import type { Interval } from "../values/index.js";
import type { HeldLevel, LevelBook, LevelQuery } from "./level-book.js";
import { Timelines } from "./timeline.js";

/** Levels kept in memory. */
export class MemoryLevels implements LevelBook {
  readonly #timelines = new Timelines();

  async around(levels: readonly Level[]): Promise<Level[]> {
    return levels.flatMap((level) => {
      const [timeline, { timeUs }] = [this.#timelines.of(level), level.event];
      return [timeline.at(timeUs), timeline.after(timeUs)].filter((each) => each !== undefined);
    });
  }

  async save(levels: readonly Level[]): Promise<void> {
    for (const level of levels) this.#timelines.of(level).add(level);
  }

  async over(queries: readonly LevelQuery[], visit: (index: number, level: HeldLevel) => void): Promise<void> {
    for (const [index, { customer, gauges, fromUs, toUs }] of queries.entries()) {
      for (const timeline of this.#timelines.ofCustomer(customer, gauges)) {
        for (const level of timeline.over(fromUs, toUs)) visit(index, level);
      }
    }
  }

  async extents(from: ReadonlyMap<string, number>): Promise<Map<string, Interval>> {
    const extents = new Map<string, Interval>();
    for (const [customer, leastUs] of from) {
      let [fromUs, toUs] = [Infinity, 0];
      for (const timeline of this.#timelines.ofCustomer(customer)) {
        for (const { event, untilUs } of timeline.over(leastUs, Infinity)) {
          [fromUs, toUs] = [Math.min(fromUs, event.timeUs), Math.max(toUs, untilUs)];
        }
      }
      if (fromUs < toUs) extents.set(customer, { fromUs: Math.max(fromUs, leastUs), toUs });
    }
    return extents;
  }

  /** With no invoicer, the caller looks for such cycles from the beginning. */
  async remind(): Promise<void> {}
}
