import type { Clock } from "../../infra/clock.js";

/** All that a partition holds in `[fromOffset, nextOffset)`. `bytes` is about the memory that it takes. */
export interface Parcel<Content> {
  readonly fromOffset: number;
  readonly nextOffset: number;
  readonly bytes: number;
  readonly content: Content;
}

export interface Notice<Content> {
  readonly partition: number;
  /** Whether the partition's later records will be handed over too. */
  readonly more: boolean;
  /** Where those begin, if no parcel says so. */
  readonly fromOffset?: number;
  readonly parcel?: Parcel<Content>;
}

interface Shelf<Content> {
  parcels: Parcel<Content>[];
  more: boolean;
  /** Nothing before it is on its way. */
  reached: number;
  wake?: AbortController;
}

const MAX_BYTES = 64 * 1024 * 1024;
/** What one transaction of a sink stores at most, unless a single parcel is larger. */
const MAX_TAKEN_BYTES = 16 * 1024 * 1024;
/** A rater that says nothing of a partition for this long is no longer waited for. */
const PATIENCE_MS = 20_000;

/** What a sink has been handed of one topic, and has not stored. */
export class Inbox<Content> {
  readonly #shelves = new Map<number, Shelf<Content>>();
  #bytes = 0;

  constructor(private readonly clock: Clock) {}

  receive({ partition, more, fromOffset = 0, parcel }: Notice<Content>): void {
    const shelf = this.#shelves.get(partition) ?? { parcels: [], more, reached: 0 };
    this.#shelves.set(partition, shelf);
    shelf.more = more;
    shelf.reached = Math.max(shelf.reached, fromOffset);
    if (parcel) {
      // The partition may hold other records than it did, which the sink finds out by reading it.
      if (parcel.fromOffset < shelf.reached) {
        this.#remove(shelf, Infinity);
        shelf.more = false;
      }
      shelf.reached = parcel.nextOffset;
      shelf.parcels.push(parcel);
      this.#bytes += parcel.bytes;
      this.#makeRoom();
    }
    shelf.wake?.abort();
  }

  /**
   * The parcels that hold the partition's records from an offset on, with no gap. It waits while they are on their way.
   * With none, the sink must read the topic.
   */
  async take(partition: number, offset: number, signal: AbortSignal): Promise<Parcel<Content>[]> {
    const shelf = this.#shelves.get(partition);
    while (shelf && !signal.aborted) {
      this.#remove(shelf, shelf.parcels.filter(({ nextOffset }) => nextOffset <= offset).length);
      if (shelf.parcels.length > 0) return this.#remove(shelf, countFollowing(shelf.parcels, offset));
      if (!shelf.more || offset < shelf.reached) break;
      await this.#wait(shelf, signal);
    }
    return [];
  }

  async #wait(shelf: Shelf<Content>, signal: AbortSignal): Promise<void> {
    const wake = new AbortController();
    shelf.wake = wake;
    signal.addEventListener("abort", () => wake.abort(), { signal: wake.signal });
    await this.clock.sleep(PATIENCE_MS, wake.signal);
    if (!wake.signal.aborted) shelf.more = false;
    wake.abort();
  }

  /** The fullest shelf gives up its oldest: its sink is behind, or in another process. */
  #makeRoom(): void {
    const bytesOn = ({ parcels }: Shelf<Content>): number => parcels.reduce((sum, { bytes }) => sum + bytes, 0);
    while (this.#bytes > MAX_BYTES) {
      const fullest = [...this.#shelves.values()].reduce((a, b) => (bytesOn(a) >= bytesOn(b) ? a : b));
      this.#remove(fullest, Math.ceil(fullest.parcels.length / 4));
    }
  }

  #remove(shelf: Shelf<Content>, count: number): Parcel<Content>[] {
    const removed = shelf.parcels.splice(0, count);
    for (const { bytes } of removed) this.#bytes -= bytes;
    return removed;
  }
}

function countFollowing(parcels: readonly Parcel<unknown>[], offset: number): number {
  let [count, reached, bytes] = [0, offset, 0];
  for (const parcel of parcels) {
    bytes += parcel.bytes;
    if (parcel.fromOffset > reached || (count > 0 && bytes > MAX_TAKEN_BYTES)) break;
    [count, reached] = [count + 1, parcel.nextOffset];
  }
  return count;
}
