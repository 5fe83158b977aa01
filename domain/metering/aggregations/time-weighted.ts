import type { Aggregation } from "../aggregation.js";

/** `value` is Σ level × microseconds. An event alone cannot say what it adds to that, so `addHeld` keeps it. */
export const timeWeighted: Aggregation = {
  additive: false,
  needsNumber: true,
  add: () => undefined,
  quantity: (accumulator) => accumulator.value,
};
