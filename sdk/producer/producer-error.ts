import type { EventInput } from "./event-input.js";

export class ProducerError extends Error {
  override readonly name = "ProducerError";
  /**
   * Queued events that were not acknowledged, with their `id` and `time`, so that sending them again is safe.
   * Not enumerable, because a logger would print every one.
   */
  declare readonly events: readonly EventInput[];

  constructor(
    /** Stable, unlike the message. */
    readonly code: string,
    message: string,
    events: readonly EventInput[] = [],
  ) {
    super(message);
    Object.defineProperty(this, "events", { value: events });
  }
}
