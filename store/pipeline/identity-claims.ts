import { type ArrivalColumns, type IdentityClaim, KEY_BYTES } from "../../domain/pipeline/index.js";
import { codeOf, DAY_US } from "../../domain/values/index.js";
import { CopyWriter } from "../../infra/db/copy-writer.js";
import { later, type Sql } from "../../infra/db/database.js";
import { insertRows } from "../../infra/db/rows.js";
import type { RecentKeys } from "./recent-keys.js";

/** For fewer keys, COPY's own round trips cost more than it saves. */
const MIN_COPIED_KEYS = 1000;
const UNIQUE_VIOLATION = "23505";

/** Whether a transaction failed on a key that was guessed to be new. Its retry will not guess. */
export function isWrongGuess(error: unknown, recent: RecentKeys): boolean {
  const isWrong = codeOf(error) === UNIQUE_VIOLATION && (error as { table?: string }).table === "dedup_keys";
  if (isWrong) recent.doubt();
  return isWrong;
}

/**
 * The dedup keys of one transaction. Each belongs to one customer, whose account the caller has locked, so no one else
 * is claiming it. A key that was not seen lately is taken for new with no look, and the table's primary key checks that.
 */
export class IdentityClaims {
  /** Of the new claims: each key, and in `#values` its checksum and day. */
  readonly #keys: Buffer;
  readonly #values: number[] = [];

  private constructor(
    /** The keys that may be claimed already, or twice in this transaction, with the checksum of each that is. */
    private readonly watched: Map<string, number | undefined>,
    most: number,
  ) {
    this.#keys = Buffer.allocUnsafe(most * KEY_BYTES);
  }

  /** The columns hold all that the transaction may claim. */
  static async begin(tx: Sql, columns: ArrivalColumns, recent: RecentKeys): Promise<IdentityClaims> {
    const watched = new Map<string, number | undefined>();
    const unseen: string[] = [];
    const { isTrusted } = recent;
    for (let index = 0; index < columns.length; index++) {
      if (columns.properties[index] === undefined) continue;
      if (recent.add(columns.keys, index * KEY_BYTES)) watched.set(columns.keyAt(index), undefined);
      else if (!isTrusted) unseen.push(columns.keyAt(index));
    }
    const stored = await storedChecksums(tx, [...watched.keys(), ...unseen]);
    if (unseen.some((key) => stored.has(key))) recent.doubt();
    else recent.confirm(unseen.length);
    for (const [key, checksum] of stored) watched.set(key, checksum);
    return new IdentityClaims(watched, columns.length);
  }

  /** As `Claims.identities`, but the new keys are stored only by `store`. */
  claim(claims: readonly IdentityClaim[]): Map<string, number> {
    const known = new Map<string, number>();
    for (const { key, checksum, seenUs } of claims) {
      if (this.watched.has(key)) {
        const stored = this.watched.get(key);
        if (stored !== undefined) known.set(key, stored);
        if (stored !== undefined) continue;
        this.watched.set(key, checksum);
      }
      this.#keys.write(key, (this.#values.length / 2) * KEY_BYTES, "hex");
      this.#values.push(checksum, Math.floor(seenUs / DAY_US));
    }
    return known;
  }

  async store(tx: Sql): Promise<void> {
    const count = this.#values.length / 2;
    if (count >= MIN_COPIED_KEYS) return this.#copy(tx, count);
    await insertRows(later(tx), "dedup_keys", [...Array(count).keys()], {
      key: ["uuid", (index) => this.#keys.toString("hex", index * KEY_BYTES, (index + 1) * KEY_BYTES)],
      checksum: ["int", (index) => this.#values[index * 2] as number],
      day: ["int", (index) => this.#values[index * 2 + 1] as number],
    });
  }

  #copy(tx: Sql, count: number): Promise<void> {
    // In order of their first bytes, the keys meet the pages of the index in turn.
    const order = Float64Array.from(
      { length: count },
      (_, index) => this.#keys.readUInt16BE(index * KEY_BYTES) * count + index,
    );
    const rows = new CopyWriter(count * 38 + 2);
    for (const ranked of order.sort()) {
      const index = ranked % count;
      rows.row(3).bytes(this.#keys, index * KEY_BYTES, (index + 1) * KEY_BYTES);
      rows.int(this.#values[index * 2] as number).int(this.#values[index * 2 + 1] as number);
    }
    return tx.copy("dedup_keys (key, checksum, day)", rows.finish());
  }
}

async function storedChecksums(tx: Sql, keys: readonly string[]): Promise<Map<string, number>> {
  if (keys.length === 0) return new Map();
  // `offset 0` makes the join a lookup by index, whatever the statistics say.
  const found = await tx.query<{ key: string; checksum: number }>(
    `select replace(given.key::text, '-', '') as key, checksum from unnest($1::text::uuid[]) given(key),
       lateral (select checksum from dedup_keys k where k.key = given.key offset 0) k`,
    [`{${keys}}`],
  );
  return new Map(found.map(({ key, checksum }) => [key, checksum]));
}
