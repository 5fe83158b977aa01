import type { Aggregation } from "../aggregation.js";

export const sum: Aggregation = {
  additive: true,
  needsNumber: true,
  add(accumulator, sample): void {
    accumulator.value += sample.value;
  },
  quantity: (accumulator) => accumulator.value,
};
