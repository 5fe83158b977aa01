import type { Claims, IdentityClaim, UniqueClaim } from "./claims.js";

/** Claims kept in memory. Keys are spread over many maps, because one holds at most 2^24 entries. */
export class MemoryClaims implements Claims {
  readonly #shards = Array.from({ length: 16 }, () => new Map<string, number>());

  async identities(claims: readonly IdentityClaim[]): Promise<Map<string, number>> {
    const known = new Map<string, number>();
    for (const { key, checksum } of claims) {
      const stored = this.#claim(key, checksum);
      if (stored !== undefined) known.set(key, stored);
    }
    return known;
  }

  async uniques(claims: readonly UniqueClaim[]): Promise<Set<string>> {
    return new Set(claims.map(({ key }) => key).filter((key) => this.#claim(key, 0) === undefined));
  }

  /** Returns what was stored under the key, or stores the checksum. */
  #claim(key: string, checksum: number): number | undefined {
    const shard = this.#shards[Number.parseInt(key.charAt(0), 16)] as Map<string, number>;
    // The key's 16 bytes take a quarter of the room of its hex text, which is a slice of a longer string.
    const packed = Buffer.from(key, "hex").toString("latin1");
    const stored = shard.get(packed);
    if (stored === undefined) shard.set(packed, checksum);
    return stored;
  }
}
