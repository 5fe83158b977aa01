import { expect, it } from "vitest";
import { BatchSize } from "../../store/batch-size.js";

it("starts small, and then aims at as many facts as its most records", () => {
  const size = new BatchSize(10_000);
  const after = (records: number, facts: number) => {
    size.learn(records, facts);
    return size.records;
  };
  expect(after(1000, 0)).toBe(1000);
  expect(after(1000, 10_000)).toBe(1000);
  expect(after(1000, 200_000)).toBe(50);
  expect(after(50, 0)).toBe(50);
  expect(after(1, 50_000)).toBe(1);
  expect(after(1000, 400)).toBe(10_000);
});
