import { expect, it, onTestFinished } from "vitest";
import { startCycles, unit } from "../cycles/cycle-fixtures.js";
import { describeWithBackups, finalInvoices, openBusiness } from "../ledger/ledger-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { expectBalanced, gaugeCatalog, METERS, machine, seats, TEAM, totalsOf } from "./gauge-fixtures.js";

describeOnStack("gauges", () => {
  it("gives a gauge that a later catalog adds the levels of earlier events", async () => {
    const own = await startCycles(gaugeCatalog());
    onTestFinished(own.stop);
    await own.subscribe("acme", "team");
    await own.send([seats("06-01", 1), { ...seats("06-02", 100), type: "disk" }]);
    const meters = { ...METERS, disk: { event: "disk", aggregation: "timeWeighted" } };
    const team = { charges: { ...TEAM.charges, disk: unit(1) } };
    await own.ask("PUT", "/catalog?effective=2026-06-16", gaugeCatalog({ team }, { meters }));
    own.on("07-02");
    expect(await totalsOf(own, "acme")).toEqual(["55.00", "105.00"]);
    expect((await own.finalize("acme", "06-01")).total).toBe("55.00");
    await expectBalanced(own, "acme");
  });

  it("bills 20,000 machines through a close and a replay", { timeout: 600_000 }, async () => {
    const books = await startCycles(gaugeCatalog({}, { defaultPlan: "team" }));
    onTestFinished(books.stop);
    books.on("07-02");
    for (const [day, cores] of [
      ["06-21", 3],
      ["06-01", 1],
    ] as const) {
      for (let first = 0; first < 20_000; first += 5000) {
        await books.send(Array.from({ length: 5000 }, (_, index) => machine(`m${first + index}`, day, cores)));
      }
    }
    expect(await totalsOf(books, "acme")).toEqual(["1000000.00", "1860000.00"]);
    expect(await books.finalize("acme", "06-01", 120_000)).toMatchObject({ status: "final", total: "1000000.00" });
    await books.ask("POST", "/events/void", { events: [machine("m7", "06-21", 3)] }, 202);
    expect(await totalsOf(books, "acme")).toEqual(["1000000.00", "1859918.00"]);
    await expectBalanced(books, "acme");
  });
});

describeWithBackups("gauges after a restore", () => {
  it("come back from the usage topic, with their voids and the invoices of silent cycles", async () => {
    const business = await openBusiness({}, "2026-08-02T00:00:00Z");
    const { ok, settle } = business;
    await ok("PUT", "/catalog", gaugeCatalog({}, { defaultPlan: "team", invoicing: { finalize: "manual" } }));
    const restore = await business.backUp();
    await business.run();
    const totals = async () => (await business.invoices()).map(({ status, total }) => `${status} ${total}`);
    await business.send([seats("06-01", 10), seats("06-16", 16), seats("07-11", 99)]);
    await ok("POST", "/events/void", { events: [seats("07-11", 99)] });
    await settle();
    await expect.poll(totals).toHaveLength(3);
    for (const { id } of (await business.invoices()).slice(0, 2)) await ok("POST", `/invoices/${id}/finalize`);
    await business.send([seats("06-25", 21)]);
    const finals = await finalInvoices(business);

    await business.restoreAndRecover(restore);
    await expect.poll(totals).toEqual(["final 65.00", "final 80.00", "draft 135.00"]);
    expect(await finalInvoices(business)).toEqual(finals);
    expect(await ok("GET", "/reconciliation")).toMatchObject({ discrepancies: [] });
  });
});
