import { expect, it } from "vitest";
import { catalogAt, describeWithBackups, openBusiness, use } from "../ledger/ledger-fixtures.js";

describeWithBackups("a restore", () => {
  it("brings back a closed month as it was closed, though its usage has changed since", async () => {
    const business = await openBusiness();
    const { ok, send } = business;
    await business.apply(catalogAt("1"));
    await business.run();
    const restore = await business.backUp();
    await send([use("early", "acme", "01-05", 10)]);
    const closed = await ok("POST", "/journal/close", { month: "2025-01" });
    await send([use("late", "acme", "01-06", 5)]);
    const months = () => Promise.all(["01", "02"].map((month) => ok("GET", `/journal?month=2025-${month}`)));
    const before = await months();
    expect(before).toMatchObject([
      { closed: true, entries: [{ debit: "10.00" }, { credit: "10.00" }] },
      { closed: false, entries: [{ debit: "5.00", cause: "correction" }, { credit: "5.00" }] },
    ]);
    await business.restoreAndRecover(restore);
    expect(await months()).toEqual(before);
    expect(await ok("POST", "/journal/close", { month: "2025-01" })).toEqual(closed);
  });
});
