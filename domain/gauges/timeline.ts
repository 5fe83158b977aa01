import { type Level, supersedes } from "../billing/index.js";
import type { HeldLevel } from "./level-book.js";

/** Levels of one resource in order of time, one for each instant. */
export class Timeline {
  readonly #levels: Level[] = [];

  /** Returns the level that held at its time, or itself where that one stands. */
  add(level: Level): Level | undefined {
    const count = this.#countUpTo(level.event.timeUs);
    const before = this.#levels[count - 1];
    if (before && !supersedes(level, before)) return level;
    if (before?.event.timeUs === level.event.timeUs) this.#levels[count - 1] = level;
    else this.#levels.splice(count, 0, level);
    return before;
  }

  /** The last at or before this time. */
  at(timeUs: number): HeldLevel | undefined {
    return this.#heldAt(this.#countUpTo(timeUs) - 1);
  }

  /** The first after this time. */
  after(timeUs: number): Level | undefined {
    return this.#levels[this.#countUpTo(timeUs)];
  }

  /** Those other than 0 that hold at some time of `[fromUs, toUs)`. */
  *over(fromUs: number, toUs: number): Generator<HeldLevel> {
    for (let index = Math.max(this.#countUpTo(fromUs) - 1, 0); ; index++) {
      const level = this.#heldAt(index);
      if (level === undefined || level.event.timeUs >= toUs) return;
      if (level.value !== 0n) yield level;
    }
  }

  #heldAt(index: number): HeldLevel | undefined {
    const level = this.#levels[index];
    return level && { ...level, untilUs: this.#levels[index + 1]?.event.timeUs ?? Infinity };
  }

  #countUpTo(timeUs: number): number {
    let [low, high] = [0, this.#levels.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#levels[middle] as Level).event.timeUs <= timeUs) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** A timeline for each resource of each customer. */
export class Timelines {
  /** By customer, then gauge, then resource. */
  readonly #all = new Map<string, Map<string, Map<string, Timeline>>>();

  of({ gauge, resource, event: { customer } }: Level): Timeline {
    const gauges = this.#all.get(customer) ?? new Map<string, Map<string, Timeline>>();
    const resources = gauges.get(gauge) ?? new Map<string, Timeline>();
    let timeline = resources.get(resource);
    if (timeline === undefined) {
      timeline = new Timeline();
      this.#all.set(customer, gauges.set(gauge, resources.set(resource, timeline)));
    }
    return timeline;
  }

  /** By default of every gauge. */
  *ofCustomer(customer: string, gauges?: readonly string[]): Generator<Timeline> {
    for (const [gauge, resources] of this.#all.get(customer) ?? []) {
      if (gauges?.includes(gauge) ?? true) yield* resources.values();
    }
  }
}
