import type { OwnedPartitions } from "../reading/owned-partitions.js";
import { shareOf } from "../reading/share-of.js";
import { Slots } from "../reading/slots.js";

/** The members of one group that read one topic in this process. A partition has one owner at a time. */
export class LocalGroup {
  readonly members = new Set<OwnedPartitions>();
  readonly #leaving = new Set<OwnedPartitions>();
  readonly #turns = new Slots(1);

  constructor(
    readonly name: string,
    readonly topic: string,
    private readonly partitions: () => number,
  ) {}

  async leave(member: OwnedPartitions): Promise<void> {
    this.members.delete(member);
    this.#leaving.add(member);
    await member.release();
    this.#leaving.delete(member);
    this.rebalance();
  }

  rebalance(): void {
    void this.#turns.run(async () => {
      const members = [...this.members];
      const partitions = this.partitions();
      const shares = members.map((member, index) => ({ member, share: shareOf(index, members.length, partitions) }));
      await Promise.all(shares.map(({ member, share }) => member.release(share)));
      // A leaving member may still hold a batch. It asks for another rebalance once it has let go.
      if (this.#leaving.size > 0) return;
      for (const { member, share } of shares) if (this.members.has(member)) member.add(share);
    });
  }
}
