import type { FactScope, Journal, Movement } from "../../domain/accounts/index.js";
import { writeFiguresOfDraft } from "../../infra/codecs/fact-figures.js";
import { FactPacker, type PackedFacts } from "../../infra/codecs/packed-facts.js";
import { type Issuer, SharedParts } from "../../infra/codecs/shared-parts.js";

export interface WalletTransaction {
  readonly scope: FactScope;
  readonly movement: Movement;
  readonly sequence: number;
}

/** One transaction's facts, numbered and packed. */
export class FactBatch {
  readonly walletTransactions: WalletTransaction[] = [];
  readonly #packer: FactPacker;
  readonly #shared: SharedParts;

  constructor(issuer: Issuer, firstSequence: number, expectedFacts?: number) {
    this.#packer = new FactPacker(issuer, firstSequence, expectedFacts);
    this.#shared = new SharedParts(this.#packer, issuer);
  }

  get count(): number {
    return this.#packer.count;
  }

  get load(): number {
    return this.#packer.load;
  }

  /** Moves the journal's facts here. Called often, it lets drafts die young, which is when they cost nothing to collect. */
  takeFrom({ facts }: Journal): void {
    const packer = this.#packer;
    for (const draft of facts) {
      const { scope, cause, movements } = draft;
      const sequence = packer.firstSequence + packer.count;
      const ties = {
        offset: cause?.offset ?? null,
        timeUs: cause?.event.timeUs ?? scope.periodEndUs - 1,
        key: cause?.key ?? "",
        eventId: cause?.event.id ?? null,
      };
      packer.add(this.#shared.numberOf(draft), ties, draft, writeFiguresOfDraft);
      for (const movement of movements) this.walletTransactions.push({ scope, movement, sequence });
    }
    facts.length = 0;
  }

  packed(): PackedFacts {
    return this.#packer.packed();
  }
}
