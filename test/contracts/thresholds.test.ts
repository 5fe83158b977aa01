import { expect, it, onTestFinished } from "vitest";
import { describeOnStack } from "../support/stack.js";
import { startContracts } from "./contract-fixtures.js";

const catalog = {
  currency: "USD",
  meters: { machines: { event: "machine", aggregation: "timeWeighted", unit: "hour" } },
  plans: { cloud: { charges: { machines: { price: { model: "unit", unitAmount: 1 } } } } },
};

describeOnStack("a threshold", () => {
  it("counts a gauge for the time that has passed", async () => {
    const books = await startContracts({ catalog, now: "2026-06-01T13:00:00Z" });
    onTestFinished(books.stop);
    await books.subscribe("acme", "cloud", { start: "2026-06-01", invoiceThreshold: 100 });
    await books.use("acme", "06-01", 1, "machine");
    expect(await books.texts("acme")).toEqual(["cycle 2026-06-01 708.00: usage 708.00"]);
    books.on("06-05");
    expect(await books.texts("acme")).toEqual([
      "threshold 2026-06-01 102.00: threshold 102.00",
      "cycle 2026-06-01 606.00: usage 708.00, threshold -102.00",
    ]);
  });
});
