import { expect, it } from "vitest";
import { createEnforcer, createEventLog, logBackend } from "../../sdk/enforcement/index.js";

it("admits racing requests up to the allowance with no server, and logs each of them", async () => {
  const log = createEventLog({
    catalog: {
      currency: "USD",
      meters: { calls: { event: "call", aggregation: "sum" } },
      plans: { free: { charges: { calls: { allowance: 50 } } } },
      defaultPlan: "free",
    },
  });
  const enforcer = createEnforcer({ ...logBackend(log), clock: { nowUs: () => Date.UTC(2024, 2, 5) * 1000 } });
  const outcomes = await Promise.all(Array.from({ length: 80 }, () => enforcer.reserveOutcome("acme", "calls", 1)));
  const admitted = outcomes.flatMap(({ reservation }) => reservation ?? []);
  expect(admitted).toHaveLength(50);
  for (const reservation of admitted) await enforcer.commit(reservation, 1);
  await enforcer.flush();
  expect(await enforcer.balance("acme", "calls")).toMatchObject({ rated: "50", remaining: "0" });
  await enforcer.close();
  expect(await log.aggregate("acme", "calls", "2024-03-01", "2024-04-01")).toBe("50");
});
