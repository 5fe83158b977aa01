import { expect, it, onTestFinished } from "vitest";
import { catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { startContracts } from "./contract-fixtures.js";

const plans = { ahead: { fee: 30, feeTiming: "advance", charges: { calls: PER_UNIT } } };
const catalog = catalogOf(plans, { defaultPlan: "ahead", invoicing: { finalize: "manual" } });

describeOnStack("the default plan", () => {
  it("bills its fee in advance only for a cycle in which it is used", async () => {
    const books = await startContracts({ catalog, now: "2026-06-01T00:00:00Z" });
    onTestFinished(books.stop);
    await books.use("acme", "03-10", 5);
    const { id, customer, type } = await books.use("acme", "04-10", 7);
    await books.ok("POST", "/events/void", { events: [{ id, customer, type }] });
    for (const invoice of await books.invoicesOf("acme"))
      if (invoice.kind === "cycle") await books.ok("POST", `/invoices/${invoice.id}/finalize`);
    expect((await books.texts("acme")).filter((text) => text.includes("fee"))).toEqual([
      "advance 2026-03-01 30.00: fee 30.00",
      "cycle 2026-03-01 5.00: fee 30.00, usage 5.00, fee -30.00",
    ]);
    expect(await books.discrepancies()).toEqual([]);
  });
});
