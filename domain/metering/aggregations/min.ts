import type { Aggregation } from "../aggregation.js";

export const min: Aggregation = {
  additive: false,
  needsNumber: true,
  add(accumulator, sample): void {
    if (accumulator.count === 0 || sample.value < accumulator.value) accumulator.value = sample.value;
  },
  quantity: (accumulator) => accumulator.value,
};
