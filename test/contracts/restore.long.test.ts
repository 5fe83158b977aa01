import { expect, it } from "vitest";
import { catchUpInvoicing } from "../../services/invoicer/index.js";
import { catalogAt, describeWithBackups, finalInvoices, openBusiness, use } from "../ledger/ledger-fixtures.js";

const base = catalogAt("1");
const catalog = {
  ...base,
  defaultPlan: undefined,
  plans: { ...base.plans, ahead: { ...base.plans.basic, fee: 31, feeTiming: "advance" } },
};

describeWithBackups("a restore under contracts", () => {
  it("brings back trees, commitments, items and every kind of invoice", async () => {
    const business = await openBusiness();
    const { ok, send, runtime } = business;
    const term = { start: "2025-01-01", end: "2025-04-01" };
    async function finalizeUpTo(customer: string, day: string) {
      await business.settle();
      await catchUpInvoicing(runtime);
      const due = (await business.invoices(customer)).filter(({ periodStart }) => periodStart < `2025-${day}`);
      for (const { id } of due) await ok("POST", `/invoices/${id}/finalize`);
      return due;
    }
    await business.run();
    await ok("PUT", "/catalog", catalog);
    const backups = [await business.backUp()];
    await ok("POST", "/customers/acme/subscriptions", { plan: "ahead", ...term, invoiceThreshold: 100 });
    await ok("POST", "/customers/acme/grants", { id: "g", amount: 15, paid: 10, invoice: true });
    await ok("PUT", "/customers/holding", {});
    for (const [child, parent] of [
      ["bolt", "acme"],
      ["dune", "holding"],
    ]) {
      await ok("PUT", `/customers/${child}`, { parent });
      await ok("POST", `/customers/${child}/subscriptions`, { plan: "basic", ...term });
    }
    await ok("POST", "/customers/acme/commitments", {
      id: "p",
      type: "prepaid",
      amount: 50,
      start: "2025-01-01",
      end: "2025-02-10",
    });
    await ok("POST", "/customers/acme/commitments", {
      id: "q",
      type: "postpaid",
      amount: 500,
      start: "2025-02-10",
      end: "2025-04-01",
    });
    await ok("POST", "/customers/bolt/charges", { id: "x", amount: 9, description: "Setup", time: "2025-01-03" });
    const { id } = await ok("POST", "/customers/cora/subscriptions", { plan: "pro", ...term });
    await send([use("a1", "acme", "01-05", 10), use("b1", "bolt", "01-07", 200), use("d1", "dune", "01-07", 3)]);
    const january = (await finalizeUpTo("acme", "02")).find(({ kind }) => kind === "cycle");
    backups.push(await business.backUp());
    for (const customer of ["cora", "holding"]) await finalizeUpTo(customer, "02");
    await ok("POST", `/invoices/${january.id}/credit-notes`, { id: "n", amount: 5, reason: "Agreed" });
    await ok("POST", `/subscriptions/${id}/cancel`, { at: "2025-01-16" });
    await finalizeUpTo("cora", "04");
    await send([use("b2", "bolt", "01-20", 4), use("b3", "bolt", "02-20", 30)]);
    await finalizeUpTo("acme", "03");
    await ok("POST", "/customers/acme/charges", { id: "y", amount: 2, description: "Later", time: "2025-03-03" });

    const booksOf = async () => ({
      final: await finalInvoices(business),
      drafts: (await business.invoices())
        .filter(({ status }) => status === "draft")
        .map(({ id, total }) => [id, total]),
      commitments: await ok("GET", "/customers/acme/commitments"),
      wallet: (await ok("GET", "/customers/acme/wallet")).grants,
      member: await ok("GET", "/customers/bolt"),
    });
    const before = await booksOf();
    expect(new Set(before.final.map(({ document }) => JSON.parse(document).kind))).toEqual(
      new Set(["advance", "threshold", "cycle", "creditNote"]),
    );
    for (const restore of backups.reverse()) {
      expect(await business.restoreAndRecover(restore)).toMatchObject({ differences: [] });
      await expect.poll(booksOf, { timeout: 10_000 }).toEqual(before);
      expect((await ok("GET", "/reconciliation")).discrepancies).toEqual([]);
    }
  });
});
