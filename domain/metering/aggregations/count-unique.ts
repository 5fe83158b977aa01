import type { Aggregation } from "../aggregation.js";

/** The values seen are rows in the database; the sample says only whether this one was new. */
export const countUnique: Aggregation = {
  additive: false,
  needsNumber: false,
  add(accumulator, sample): void {
    accumulator.value += sample.value;
  },
  quantity: (accumulator) => accumulator.value,
};
