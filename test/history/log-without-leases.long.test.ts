import { expect, test } from "vitest";
import { createEnforcer, createEventLog, logBackend } from "../../sdk/enforcement/index.js";
import { useClickHouse } from "../support/clickhouse.js";
import { describeOnStack } from "../support/stack.js";

const price = { model: "unit", unitAmount: "2" };
const catalog = {
  currency: "USD",
  meters: { calls: { event: "call", aggregation: "sum" } },
  plans: { pro: { charges: { calls: { allowance: 10, price } } } },
  defaultPlan: "pro",
};
const capped = { plan: "pro", start: "2025-01-01", spendLimit: "5" };

test.each([
  ["a charge that blocks", { plans: { pro: { charges: { calls: { allowance: 10 } } } } }],
  ["a prepaid plan", { plans: { pro: { billingMode: "prepaid", charges: { calls: { price } } } } }],
  ["a spend limit", { subscriptions: [{ customer: "acme", ...capped }] }],
])("an enforcer on ClickHouse alone refuses a catalog with %s, and says what to add", (_, change) => {
  const unused = async (): Promise<void> => {};
  const clickhouse = { query: unused, insert: unused, command: unused };
  const log = createEventLog({ catalog: { ...catalog, ...change }, clickhouse });
  expect(() => logBackend(log)).toThrow(/hard limit.*db and dialect/);
});

describeOnStack("an enforcer on ClickHouse alone", () => {
  const server = useClickHouse();

  test("meters a customer who has no hard limit, and denies one whose subscription brings one", async () => {
    const clock = { nowUs: () => Date.UTC(2025, 2, 10) * 1000 };
    const subscriptions = (customer: string): object[] => (customer === "capped" ? [capped] : []);
    const log = createEventLog({ catalog, clickhouse: server().url, subscriptions, clock });
    await log.createTables();
    const enforcer = createEnforcer({ ...logBackend(log), clock, bufferDir: false, timeoutMs: 60_000 });
    for (let index = 0; index < 3; index++) {
      expect(await enforcer.reserveOutcome("capped", "calls", 1)).toMatchObject({
        outcome: "denied",
        reason: "unsupportedCharge",
        message: expect.stringContaining("db and dialect"),
      });
      const { outcome, reservation } = await enforcer.reserveOutcome("acme", "calls", 8);
      expect(outcome).toBe("allowed");
      if (reservation) await enforcer.commit(reservation, 7);
    }
    await enforcer.close();
    expect(await log.charge("acme", "calls", "2025-03-10")).toMatchObject({ quantity: "21", amount: "22.00" });
  });
});
