import type { Aggregation, RecordOrder } from "../aggregation.js";

export const latest: Aggregation = {
  additive: false,
  needsNumber: true,
  add(accumulator, sample): void {
    if (accumulator.order !== undefined && !isAfter(sample.order, accumulator.order)) return;
    accumulator.value = sample.value;
    accumulator.order = sample.order;
  },
  quantity: (accumulator) => accumulator.value,
};

function isAfter(a: RecordOrder, b: RecordOrder): boolean {
  return (a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || a[3] - b[3]) > 0;
}
