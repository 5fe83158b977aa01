import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { parseInstant } from "../../domain/values/index.js";
import * as billableEvents from "../../store/history/postgres/billable-events.js";
import { type Cycles, startCycles, unit } from "../cycles/cycle-fixtures.js";
import { linesOf } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { expectBalanced, gaugeCatalog, machine, seats, totalsOf } from "./gauge-fixtures.js";

describeOnStack("gauges on the stream", () => {
  let books: Cycles;
  beforeAll(async () => {
    books = await startCycles(gaugeCatalog({ dear: { charges: { seats: unit(8) } } }, { defaultPlan: "team" }));
    books.on("08-02");
  });
  afterAll(() => books.stop());
  const voiding = (...events: object[]) => books.ask("POST", "/events/void", { events }, 202);

  it("bills the default plan's silent cycles, and corrects each that a late or voided level reaches", async () => {
    await books.send([seats("06-16", 16), seats("06-01", 10)]);
    expect(await totalsOf(books, "acme")).toEqual(["65.00", "80.00", "80.00"]);
    expect(await books.finalize("acme", "06-01")).toMatchObject({ status: "final", total: "65.00" });
    const july = await books.finalize("acme", "07-01");
    expect(july).toMatchObject({ status: "final", total: "80.00" });
    const facts = (await books.get(`/reconciliation/processed-facts?line=${july.lines[0].id}`)).body.data;
    expect(facts).toMatchObject([{ totalCost: "80", carried: { count: 1, levels: [{ id: "seats 06-16 16" }] } }]);

    await books.send([seats("06-25", 21)]);
    expect(linesOf(await books.invoice("acme", "08-01"))).toEqual([
      "usage 105.00",
      "adjustment 5.00",
      "adjustment 25.00",
    ]);
    await expectBalanced(books, "acme");
    await voiding(seats("06-25", 21), seats("06-16", 16));
    expect(linesOf(await books.invoice("acme", "08-01"))).toEqual([
      "usage 50.00",
      "adjustment -15.00",
      "adjustment -30.00",
    ]);
    const usage = (await books.get("/customers/acme/usage")).body.data;
    expect(usage.at(-1).charges[0]).toMatchObject({ charge: "seats", quantity: "10", cost: "50" });
    await expectBalanced(books, "acme");
  });

  it("replays one cycle between the levels before it and those after", async () => {
    const on = (day: string, cores: number, region = "eu") => machine("m", day, cores, region, "mid");
    await books.send([on("05-01", 1), on("06-11", 2, "us"), on("06-21", 0), on("07-22", 3)]);
    expect(await totalsOf(books, "mid")).toEqual(["31.00", "30.00", "30.00", "93.00"]);
    const before = (await books.get("/reconciliation?customer=mid")).body.factCount;
    await books.replay({ customer: "mid", from: "2026-06-01", to: "2026-07-01" });
    expect((await books.get("/reconciliation?customer=mid")).body.factCount).toBe(before);
    await voiding(on("06-21", 0));
    expect(await totalsOf(books, "mid")).toEqual(["31.00", "50.00", "72.00", "93.00"]);
    await voiding(on("06-11", 2, "us"), on("07-22", 3));
    expect(await totalsOf(books, "mid")).toEqual(["31.00", "30.00", "31.00", "31.00"]);
    await expectBalanced(books, "mid");
  });

  it("follows a change of plan and a cancellation in cycles with no event", async () => {
    const subscription = await books.subscribe("moved", "team", { start: "2026-05-01" });
    await books.send([seats("05-01", 10, "moved")]);
    await totalsOf(books, "moved");
    await books.amend(subscription, { plan: "dear", at: "2026-06-16" });
    expect(await totalsOf(books, "moved")).toEqual(["50.00", "65.00", "80.00", "80.00"]);
    await books.cancel(subscription, { at: "2026-06-22" });
    expect(await totalsOf(books, "moved")).toEqual(["50.00", "41.00", "15.00", "50.00", "50.00"]);
    await expectBalanced(books, "moved");
  });

  it("closes by the events where the stored levels are damaged, and reads only those since its last close", async () => {
    const { db } = books.runtime;
    await books.send([machine("a", "05-01", 1, "eu", "hurt"), machine("b", "05-01", 2, "eu", "hurt")]);
    expect((await books.finalize("hurt", "05-01")).total).toBe("93.00");
    await db.query("delete from gauge_levels where customer = 'hurt' and value = 2");
    await books.send([machine("b", "06-21", 5, "eu", "hurt")]);
    expect((await books.finalize("hurt", "06-01")).total).toBe("120.00");
    await expectBalanced(books, "hurt");
    const reads = vi.spyOn(billableEvents, "eachBillable");
    onTestFinished(() => reads.mockRestore());
    expect((await books.finalize("hurt", "07-01")).total).toBe("186.00");
    expect(new Set(reads.mock.calls.map(([, { fromUs }]) => fromUs))).toEqual(new Set([parseInstant("2026-07-01")]));
  });

  it("counts a level against the spend limit in a cycle with no event, and reserves none", async () => {
    await books.subscribe("capped", "team", { start: "2026-07-01", spendLimit: "60" });
    await books.send([seats("07-01", 10, "capped")]);
    expect(await totalsOf(books, "capped")).toEqual(["50.00", "50.00"]);
    const reserve = async (meter: string, estimate: number) =>
      (
        await books.post("/reservations", {
          id: `${meter}${estimate}`,
          customer: "capped",
          buckets: [{ meter, estimate }],
        })
      ).body;
    expect(await reserve("calls", 11)).toMatchObject({ reason: "spendLimitReached" });
    expect(await reserve("calls", 10)).toMatchObject({ outcome: "allowed" });
    expect(await reserve("seats", 1)).toMatchObject({ reason: "unsupportedMeter" });
  });
});
