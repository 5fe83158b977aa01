import { expect, it, onTestFinished } from "vitest";
import { checkDueTopUps } from "../../store/wallet/index.js";
import { startContracts } from "../contracts/contract-fixtures.js";
import { catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";

describeOnStack("a payer's top-up rule", () => {
  it("fires when members drain its wallet, once for each grant", async () => {
    const webhooks = [{ url: "http://127.0.0.1:1/", events: ["wallet.topUpDue"] }];
    const catalog = catalogOf({ metered: { charges: { calls: PER_UNIT } } }, { defaultPlan: "metered", webhooks });
    const books = await startContracts({ catalog, now: "2026-06-01T00:00:00Z" });
    onTestFinished(books.stop);
    async function balancesAfter(day: string, quantity: number) {
      books.on(day);
      await books.use("branch", day, quantity);
      await books.settle();
      await checkDueTopUps(books.runtime);
      const rows = await books.runtime.db.query<{ body: string }>(
        "select body from webhook_deliveries order by position",
      );
      return rows.map(({ body }) => JSON.parse(body).data.balance);
    }
    await books.ok("POST", "/customers/hq/grants", { id: "first", amount: 50 });
    await books.ok("PUT", "/customers/hq/wallet/top-up", { below: 10, amount: 50 });
    await books.ok("PUT", "/customers/branch", { parent: "hq" });
    expect([
      await balancesAfter("06-02", 40),
      await balancesAfter("06-03", 3),
      await balancesAfter("06-04", 1),
    ]).toEqual([[], ["7"], ["7"]]);
    await books.ok("POST", "/customers/hq/grants", { id: "second", amount: 50 });
    expect(await balancesAfter("06-05", 52)).toEqual(["7", "4"]);
  });
});
