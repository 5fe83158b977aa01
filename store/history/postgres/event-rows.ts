import { grouped } from "../../../domain/values/index.js";
import type { Sql } from "../../../infra/db/database.js";
import type { EventColumns } from "../event-columns.js";
import type { Batch } from "../writers.js";
import { EVENT_BLOCK_COLUMNS, EventBlocks } from "./event-blocks.js";
import { EventDays } from "./event-days.js";
import { noteIds, type StoredIds } from "./event-ids.js";
import type { MonthPartitions } from "./month-partitions.js";

/** Records of one lane, as blocks to copy and a count for each day. */
export class EventRows implements Batch {
  readonly #blocks: Buffer | undefined;
  readonly #ids: StoredIds;
  readonly #days = new EventDays();

  constructor(
    private readonly partitions: MonthPartitions,
    private readonly lane: number,
    parts: readonly EventColumns[],
    fromOffset: number,
  ) {
    const ids: string[] = [];
    let [firstOffset, lastOffset, records] = [Infinity, 0, 0];
    for (const { offsets, timesUs, ids: own } of parts) {
      offsets.forEach((offset, index) => {
        if (offset < fromOffset) return;
        this.#days.add(timesUs[index] as number, offset);
        if (own[index] !== undefined) ids.push(own[index]);
        firstOffset = Math.min(firstOffset, offset);
        lastOffset = offset;
        records += 1;
      });
    }
    this.#ids = { lane, firstOffset, lastOffset, ids };
    const blocks = new EventBlocks(lane, records);
    const shares = parts.flatMap((part) =>
      [...part.senders].map(([customer, { indexes }]) => ({ customer, part, indexes })),
    );
    for (const [customer, own] of grouped(shares, (share) => share.customer)) {
      for (const { part, indexes } of own)
        for (const index of indexes)
          if ((part.offsets[index] as number) >= fromOffset) blocks.add(customer, part, index);
    }
    this.#blocks = blocks.finish();
  }

  prepare(): Promise<void> {
    return this.partitions.cover(this.#days.days);
  }

  async store(tx: Sql): Promise<void> {
    if (this.#blocks === undefined) return;
    await tx.copy(`event_blocks (${EVENT_BLOCK_COLUMNS})`, this.#blocks);
    await noteIds(tx, this.#ids);
    await this.#days.store(tx, this.lane);
  }
}
