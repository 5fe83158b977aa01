import { eventColumnsOf, weightOf } from "../../store/history/index.js";
import type { HandOver } from "../handover/index.js";
import type { RatedPart } from "./part-rater.js";

/** Hands the event sink what the rater has read, and tells it which lanes to wait for. */
export class EventCourier {
  readonly #promised = new Set<number>();

  constructor(private readonly handOver: HandOver) {}

  promise(lane: number, fromOffset: number): void {
    this.#promised.add(lane);
    this.handOver({ usage: { partition: lane, more: true, fromOffset } });
  }

  /** The sink reads the lane itself until the next promise or delivery. */
  withdraw(lane: number): void {
    if (this.#promised.delete(lane)) this.handOver({ usage: { partition: lane, more: false } });
  }

  withdrawAllBut(lanes: readonly number[]): void {
    for (const lane of this.#promised) if (!lanes.includes(lane)) this.withdraw(lane);
  }

  /** History must hold what was rated, and another worker may have known a schema that this one does not. */
  deliver({ columns, refused, origin, mark, nextOffset, isWhole }: RatedPart): void {
    const { lane, rejections } = columns;
    if (!isWhole || [...rejections.values()].some(({ code }) => code === "unknownSchema")) {
      this.withdraw(lane);
      return;
    }
    const events = eventColumnsOf(columns, refused);
    const parcel = {
      fromOffset: origin.offset,
      nextOffset,
      bytes: weightOf(events),
      content: { events, origin, mark },
    };
    this.#promised.add(lane);
    this.handOver({ usage: { partition: lane, more: true, parcel } });
  }
}
