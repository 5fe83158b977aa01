const SLOT_WORDS = 3;

/**
 * Counts how often each digest has been seen, in 12 bytes a slot: a Map of strings takes several times that, and
 * holds at most 2^24. Two digests that share their first 64 bits share a count, and their ids still differ.
 */
export class RankCounter {
  private table = new Uint32Array(1024 * SLOT_WORDS);
  private used = 0;

  /** 1 the first time, then 2, and so on. */
  next(hexDigest: string): number {
    const high = Number.parseInt(hexDigest.slice(0, 8), 16);
    const low = Number.parseInt(hexDigest.slice(8, 16), 16);
    const at = this.claim(high, low);
    const rank = (this.table[at + 2] as number) + 1;
    this.table[at + 2] = rank;
    if (rank === 1 && ++this.used * SLOT_WORDS > this.table.length * 0.75) this.grow();
    return rank;
  }

  private claim(high: number, low: number): number {
    const { table } = this;
    let at = (low & (table.length / SLOT_WORDS - 1)) * SLOT_WORDS;
    while (table[at + 2] !== 0 && (table[at] !== high || table[at + 1] !== low)) at = (at + SLOT_WORDS) % table.length;
    table[at] = high;
    table[at + 1] = low;
    return at;
  }

  private grow(): void {
    const old = this.table;
    this.table = new Uint32Array(old.length * 2);
    for (let at = 0; at < old.length; at += SLOT_WORDS) {
      const count = old[at + 2] as number;
      if (count !== 0) this.table[this.claim(old[at] as number, old[at + 1] as number) + 2] = count;
    }
  }
}
