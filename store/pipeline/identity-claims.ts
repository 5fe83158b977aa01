import type { IdentityClaim } from "../../domain/pipeline/index.js";
import { DAY_US } from "../../domain/values/index.js";
import { CopyWriter } from "../../infra/db/copy-writer.js";
import type { Sql } from "../../infra/db/database.js";
import type { RecentKeys } from "./recent-keys.js";

const UNIQUE_VIOLATION = "23505";

/** A key that was guessed to be new was not. The transaction is spoilt, and its retry will not guess. */
export class WrongGuess extends Error {}

/**
 * The dedup keys of one transaction. Each belongs to one customer, whose account the caller has locked, so no one else
 * is claiming it. A key that was not seen lately is taken for new with no look, and the table's primary key checks that.
 */
export class IdentityClaims {
  readonly #rows: CopyWriter;

  private constructor(
    private readonly recent: RecentKeys,
    /** The keys that may be claimed already, or twice in this transaction, with the checksum of each that is. */
    private readonly watched: Map<string, number | undefined>,
    expected: number,
  ) {
    this.#rows = new CopyWriter(expected * 38 + 2);
  }

  /** `keys` are all that the transaction may claim. */
  static async begin(tx: Sql, keys: readonly (string | undefined)[], recent: RecentKeys): Promise<IdentityClaims> {
    const watched = new Map<string, number | undefined>();
    const unseen: string[] = [];
    const { isTrusted } = recent;
    for (const key of keys) {
      if (key === undefined) continue;
      if (recent.add(key)) watched.set(key, undefined);
      else if (!isTrusted) unseen.push(key);
    }
    const stored = await storedChecksums(tx, [...watched.keys(), ...unseen]);
    if (unseen.some((key) => stored.has(key))) recent.doubt();
    else recent.confirm(unseen.length);
    for (const [key, checksum] of stored) watched.set(key, checksum);
    return new IdentityClaims(recent, watched, keys.length);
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
      const day = Math.floor(seenUs / DAY_US);
      this.#rows.row(3).uuid(key).int(checksum).int(day);
    }
    return known;
  }

  async store(tx: Sql): Promise<void> {
    if (this.#rows.rows === 0) return;
    await tx.copy("dedup_keys (key, checksum, day)", this.#rows.finish()).catch((error: { code?: string }) => {
      if (error.code !== UNIQUE_VIOLATION) throw error;
      this.recent.doubt();
      throw new WrongGuess();
    });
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
