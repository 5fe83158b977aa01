import { afterAll, beforeAll, expect, it } from "vitest";
import { type Cycles, startCycles, unit } from "../cycles/cycle-fixtures.js";
import { linesOf } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { expectBalanced, gaugeCatalog, seats, totalsOf } from "./gauge-fixtures.js";

describeOnStack("gauges in contracts", () => {
  let books: Cycles;
  beforeAll(async () => {
    const plans = {
      bare: { fee: 1 },
      dear: { charges: { seats: unit(8) } },
      extra: { charges: { seats: { ...unit(2), allowance: 1 } } },
    };
    books = await startCycles(gaugeCatalog(plans));
    books.on("07-20");
  });
  afterAll(() => books.stop());

  it("a level from a trial is billed once that ends", async () => {
    await books.subscribe("trial", "team", { trialEnd: "2026-06-15" });
    await books.send([seats("06-03", 10, "trial")]);
    expect(await totalsOf(books, "trial")).toEqual(["0.00", "50.00", "50.00"]);
  });

  it("an add-on bills a level that was set before it", async () => {
    await books.subscribe("added", "bare");
    await books.send([seats("06-03", 10, "added")]);
    await books.subscribe("added", "extra", { start: "2026-06-16", addOn: true, quantity: 4 });
    expect(await totalsOf(books, "added")).toEqual(["7.00", "13.00"]);
  });

  it("a commitment is drawn by the time that levels are held in its term", async () => {
    await books.subscribe("bound", "team");
    const term = { id: "c", type: "postpaid", amount: "100", start: "2026-06-16", end: "2026-07-01" };
    await books.ask("POST", "/customers/bound/commitments", term, 201);
    await books.send([seats("06-01", 10, "bound"), seats("06-25", 20, "bound")]);
    expect(linesOf(await books.finalize("bound", "06-01"))).toEqual(["usage 60.00", "trueUp 65.00"]);
  });

  it("a payer's invoice has a member's level in a cycle with no event", async () => {
    await books.subscribe("payer", "bare");
    await books.ask("PUT", "/customers/member", { parent: "payer" });
    await books.subscribe("member", "team");
    await books.send([seats("06-16", 10, "member")]);
    expect(await totalsOf(books, "payer")).toEqual(["26.00", "51.00"]);
    expect((await books.finalize("payer", "06-01")).total).toBe("26.00");
  });

  it("a preview has the levels that its cycles open with", async () => {
    const previewed = async (method: string, path: string, body: object) =>
      (await books.ask(method, path, { ...body, dryRun: true })).invoices.map(({ total }) => total);
    await books.send([seats("05-01", 10, "asks")]);
    const team = { plan: "team", start: "2026-06-01" };
    expect(await previewed("POST", "/customers/asks/subscriptions", team)).toEqual(["50.00", "50.00"]);
    const { id } = await books.subscribe("asks", "team");
    await books.send([seats("06-25", 20, "asks")]);
    expect(await previewed("PATCH", `/subscriptions/${id}`, { plan: "dear", at: "2026-06-16" })).toEqual([
      "81.00",
      "160.00",
    ]);
    expect(await previewed("POST", `/subscriptions/${id}/cancel`, { at: "2026-06-28" })).toEqual(["50.00"]);
    expect(await totalsOf(books, "asks")).toEqual(["60.00", "100.00"]);
    await expectBalanced(books, "asks");
  });
});
