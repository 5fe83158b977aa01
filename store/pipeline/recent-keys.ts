const BITS = 2 ** 26;
const KEYS_PER_GENERATION = 2_000_000;
/** A wrong guess wastes a whole transaction, so after one this many keys must bear the guess out again. */
const KEYS_TO_REGAIN_TRUST = 300_000;
const KEYS_TO_GAIN_TRUST = 200;

/**
 * A guess at which dedup keys are stored, since a repeat mostly follows its original closely: two Bloom filters of
 * 8 MB, the older of which is dropped when the newer is full. It decides only how a key is claimed. The table's
 * primary key decides whether it is new.
 */
export class RecentKeys {
  #keysToConfirm = KEYS_TO_GAIN_TRUST;
  #newer = new Int32Array(BITS / 32);
  #older = new Int32Array(BITS / 32);
  #count = 0;

  get isTrusted(): boolean {
    return this.#keysToConfirm <= 0;
  }

  /** So many keys that it had not seen were looked up, and none was stored. */
  confirm(keys: number): void {
    this.#keysToConfirm -= keys;
  }

  /** A key that it had not seen was stored. */
  doubt(): void {
    this.#keysToConfirm = KEYS_TO_REGAIN_TRUST;
  }

  /** Adds the key that lies at a place, and says whether it may have been added before. */
  add(keys: Buffer, at: number): boolean {
    // The key is a hash already. Its three bits share one word, so that each filter costs one miss of the CPU's cache.
    const word = keys.readInt32LE(at) & (BITS / 32 - 1);
    const choice = keys.readUInt16LE(at + 4);
    const bits = (1 << choice) | (1 << (choice >> 5)) | (1 << (choice >> 10));
    const inNewer = this.#newer[word] as number;
    const seen = (inNewer & bits) === bits || ((this.#older[word] as number) & bits) === bits;
    this.#newer[word] = inNewer | bits;
    if (++this.#count === KEYS_PER_GENERATION) {
      [this.#newer, this.#older, this.#count] = [this.#older.fill(0), this.#newer, 0];
    }
    return seen;
  }
}
