import { createHash } from "node:crypto";

/** Every choice of a run comes from here. */
export class Random {
  #bytes = Buffer.alloc(0);
  #at = 0;
  #blocks = 0;

  constructor(private readonly seed: string) {}

  /** In [0, 1). */
  fraction(): number {
    if (this.#at === this.#bytes.length) {
      this.#bytes = createHash("shake128", { outputLength: 4096 })
        .update(`${this.seed} ${this.#blocks++}`)
        .digest();
      this.#at = 0;
    }
    this.#at += 4;
    return this.#bytes.readUInt32LE(this.#at - 4) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** Both ends included. */
  int(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.int(0, items.length - 1)];
  }

  weighted<Item>(items: readonly Item[], weightOf: (item: Item) => number): Item {
    let rest = this.fraction() * items.reduce((total, item) => total + weightOf(item), 0);
    for (const item of items) {
      rest -= weightOf(item);
      if (rest < 0) return item;
    }
    return items[items.length - 1];
  }

  uuid(): `${string}-${string}-${string}-${string}-${string}` {
    const hex = (digits: number) => Array.from({ length: digits }, () => this.int(0, 15).toString(16)).join("");
    return `${hex(8)}-${hex(4)}-4${hex(3)}-8${hex(3)}-${hex(12)}`;
  }
}
