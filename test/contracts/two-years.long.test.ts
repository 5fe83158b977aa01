import { randomUUID } from "node:crypto";
import { expect, it, onTestFinished } from "vitest";
import { describeOnStack } from "../support/stack.js";
import { startContracts } from "./contract-fixtures.js";

const unit = (unitAmount: string) => ({ price: { model: "unit", unitAmount } });
const catalog = {
  currency: "USD",
  meters: { calls: { event: "call", aggregation: "sum" }, seats: { event: "seats", aggregation: "timeWeighted" } },
  plans: {
    growth: { fee: 500, feeTiming: "advance", charges: { calls: unit("0.01"), seats: unit("10") } },
    scale: { fee: 800, feeTiming: "advance", charges: { calls: unit("0.008"), seats: unit("10") } },
    subsidiary: { charges: { calls: unit("0.02") } },
  },
};

/** Month 1 is January 2025. */
const dayOf = (month: number, day: number) => new Date(Date.UTC(2025, month - 1, day)).toISOString().slice(0, 10);

describeOnStack("a two-year ramped contract", () => {
  it("gives the invoices that were worked out by hand", { timeout: 240_000 }, async () => {
    const books = await startContracts({ catalog, now: "2024-12-18T00:00:00Z" });
    onTestFinished(books.stop);
    const event = (customer: string, type: string, day: string, quantity: number) => {
      return { id: randomUUID(), customer, type, time: `${day}T00:00:00Z`, quantity };
    };
    const id = await books.subscribe("group", "growth", {
      start: "2024-12-18",
      trialEnd: "2025-01-01",
      end: "2027-01-01",
    });
    await books.commit("group", "year-1", "prepaid", 12_000, "2025-01-01", "2026-01-01", {
      charges: ["calls"],
      rollover: "0.25",
    });
    await books.commit("group", "year-2", "prepaid", 15_000, "2026-01-01", "2027-01-01", { charges: ["calls"] });
    for (const child of ["north", "south"]) {
      await books.ok("PUT", `/customers/${child}`, { parent: "group" });
      await books.subscribe(child, "subsidiary", { start: "2025-01-01", end: "2027-01-01" });
    }
    await books.send([event("group", "seats", "2024-12-20", 20), event("group", "call", "2024-12-22", 999_999)]);

    for (let month = 1; month <= 24; month++) {
      books.on(dayOf(month, 25));
      // September 2025 and April 2026 have 30 days.
      if (month === 16) await books.ok("PATCH", `/subscriptions/${id}`, { plan: "scale", at: dayOf(16, 16) });
      const events = [
        event("group", "call", dayOf(month, 20), month <= 12 ? 50_000 : 100_000),
        event("north", "call", dayOf(month, 5), month <= 12 ? 10_000 : 15_000),
        event("south", "call", dayOf(month, 6), month <= 12 ? 5_000 : 10_000),
        ...(month === 9 ? [event("group", "seats", dayOf(9, 16), 30)] : []),
        // Late for December 2025, which is final.
        ...(month === 14 ? [event("south", "call", dayOf(12, 30), 20_000)] : []),
      ];
      await books.send([...events, ...events]);
      if (month % 4 === 1) await books.settle();
    }
    books.on("2027-01-03");
    const invoices = await books.invoicesOf("group");
    const totals = (holds: (invoice) => boolean) => invoices.filter(holds).map(({ total }) => Number(total));
    const times = (count: number, total: number) => Array(count).fill(total);

    // Year 1 draws 12 × (500 + 200 + 100) = 9,600, and the late 400. Of the 2,000 left, 500 rolls over.
    // Year 2 has 15,500. It draws 3 × (1,000 + 300 + 200) = 4,500, then 800 + 300 + 200 a month: 14,900 by November.
    // So December has 600 for its 1,300. Seats are outside the commitments: 200, 250 in September 2025, then 300.
    // April 2026 also has half of the rise in the fee, 150.
    expect(totals(({ kind }) => kind === "cycle")).toEqual([
      0,
      ...times(8, 200),
      250,
      ...times(6, 300),
      450,
      ...times(7, 300),
      1000,
    ]);
    expect(totals(({ kind, lines }) => kind === "advance" && lines[0].kind === "fee")).toEqual([
      ...times(16, 500),
      ...times(8, 800),
    ]);
    expect(totals(({ lines }) => lines[0]?.kind === "commitment")).toEqual([12_000, 15_000]);
    expect(await books.commitments("group")).toMatchObject([
      { used: "10000", rolledOver: "500", lapsed: "1500" },
      { rolledIn: "500", used: "15500", lapsed: "0" },
    ]);
    // Earned: fees 15 × 500 + 650 + 8 × 800, seats 1,600 + 250 + 4,500, calls 10,000 + 16,200. And 1,500 lapsed.
    expect(totals(() => true).reduce((sum, total) => sum + total)).toBe(14_550 + 6350 + 26_200 + 1500);
    expect(invoices.map(({ number }) => number).sort((a, b) => a - b)).toEqual(
      Array.from({ length: 51 }, (_, index) => index + 1),
    );
    expect([await books.invoicesOf("north"), await books.invoicesOf("south")]).toEqual([[], []]);
    expect(await books.discrepancies()).toEqual([]);
  });
});
