import { afterAll, beforeAll, expect, it } from "vitest";
import { type Cycles, startCycles, unit } from "../cycles/cycle-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { expectBalanced, seats, totalsOf } from "./gauge-fixtures.js";

const catalogOf = (meters: object, charges: object) => ({
  currency: "USD",
  meters: { changes: { event: "seats", aggregation: "count" }, ...meters },
  plans: { team: { charges: { changes: unit(1), ...charges } } },
  defaultPlan: "team",
});

describeOnStack("a replay under a catalog that adds a gauge to the default plan", () => {
  const catalog = catalogOf({ seats: { event: "seats", aggregation: "timeWeighted" } }, { seats: unit(5) });
  let books: Cycles;
  beforeAll(async () => {
    books = await startCycles(catalogOf({}, {}));
    books.on("08-02");
    await books.send(["one", "part", "tried", "all"].map((customer) => seats("05-01", 10, customer)));
  });
  afterAll(() => books.stop());

  it("bills one customer's cycles that hold a level and have no event", async () => {
    await books.replay({ customer: "one", catalog });
    expect(await totalsOf(books, "one")).toEqual(["51.00", "50.00", "50.00", "50.00"]);
    await books.finalize("one", "05-01");
    expect(await books.finalize("one", "06-01")).toMatchObject({ status: "final", total: "50.00" });
    await expectBalanced(books, "one");
  });

  it("bills only those that it selects", async () => {
    await books.replay({ customer: "part", catalog, from: "2026-05-01", to: "2026-07-01" });
    expect(await totalsOf(books, "part")).toEqual(["51.00", "50.00"]);
    await expectBalanced(books, "part");
  });

  it("shows them in a dry run", async () => {
    const { jobId } = await books.replay({ customer: "tried", catalog, dryRun: true });
    const { data } = (await books.get(`/replay/${jobId}/diff`)).body;
    expect(data.map(({ difference }) => difference)).toEqual(["50.00", "50.00", "50.00", "50.00"]);
    expect(await totalsOf(books, "tried")).toEqual(["1.00"]);
  });

  it("bills them when it covers every customer", async () => {
    await books.replay({ catalog });
    for (const customer of ["one", "part", "all"]) {
      expect(await totalsOf(books, customer)).toEqual(["51.00", "50.00", "50.00", "50.00"]);
      await expectBalanced(books, customer);
    }
  });
});
