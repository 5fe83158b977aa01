import { build } from "esbuild";
import { expect, it, onTestFinished } from "vitest";
import { createEnforcer } from "../../sdk/enforcement/index.js";
import { createTestClock, fakePolicyResolver, outageStore, recordSignals } from "../../sdk/testing/index.js";

const METERS = {
  blocked: { allowance: 10 },
  billed: { allowance: 10, unitCost: "0.5" },
  blockedWithPrice: { allowance: 10, unitCost: 1, overage: "block" },
  unpriced: { overage: "bill" },
  unlimited: { unlimited: true, unitCost: 9 },
  metered: { unitCost: 2 },
  off: { enabled: false, unlimited: true },
  odd: { allowance: 10, overage: "throttle" },
};

function setUp(policies = fakePolicyResolver({ acme: METERS })) {
  const [store, clock, recorded] = [outageStore(policies), createTestClock(), recordSignals()];
  const enforcer = createEnforcer({ ...store, clock, onSignal: recorded.onSignal, ttlMs: 1000 });
  onTestFinished(() => enforcer.close());
  return { enforcer, store, clock, types: recorded.types };
}

it.each([
  [{ blocked: 10 }, "0"],
  [{ blocked: 11 }, "allowanceExhausted"],
  [{ billed: 14 }, "2"],
  [{ blockedWithPrice: 11 }, "allowanceExhausted"],
  [{ unpriced: 99 }, "0"],
  [{ unlimited: 99 }, "0"],
  [{ billed: 12, metered: 3, blocked: 1 }, "7"],
  [{ billed: 1, blocked: 11 }, "allowanceExhausted"],
  [{ off: 0 }, "chargeDisabled"],
  [{ odd: 1 }, "unknownOverage"],
  [{ blocked: 1, missing: 1 }, "unknownMeter"],
  [{ blocked: -1 }, "invalidRequest"],
  [{ blocked: Number.NaN }, "invalidRequest"],
  [{}, "invalidRequest"],
])("%o gives %s", async (estimates, expected) => {
  const { enforcer } = setUp();
  const buckets = Object.entries(estimates).map(([meter, estimate]) => ({ meter, estimate }));
  const outcome = await enforcer.reserveBucketsOutcome("acme", buckets);
  expect(outcome.admitted() ? outcome.reservation.estimatedCost : outcome.reason).toBe(expected);
  if (outcome.admitted()) await enforcer.releaseBuckets(outcome.reservation);
  for (const meter of ["blocked", "billed"]) expect((await enforcer.balance("acme", meter)).remaining).toBe("10");
});

it("claims each included unit once", async () => {
  const { enforcer } = setUp();
  const held = await Promise.all(Array.from({ length: 30 }, () => enforcer.reserve("acme", "billed", 1)));
  expect(held.filter(({ estimatedCost }) => estimatedCost === "0")).toHaveLength(10);
});

it("ends a hold at its TTL, and records commits that are late or above it, once", async () => {
  const { enforcer, store, clock, types } = setUp();
  const late = await enforcer.reserve("acme", "blocked", 10);
  await expect(enforcer.reserve("acme", "blocked", 1)).rejects.toMatchObject({ code: "allowanceExhausted" });
  clock.advance(1000);
  const above = await enforcer.reserve("acme", "blocked", 1);
  await expect(enforcer.commit(above, "many")).rejects.toMatchObject({ code: "invalidRequest" });
  for (const reservation of [late, above, above]) await enforcer.commit(reservation, 2);
  await enforcer.flush();
  expect(store.events.map(({ id, quantity }) => [id, quantity])).toEqual([
    [late.id, "2"],
    [above.id, "2"],
  ]);
  expect(types()).toEqual(["denied", "holdExpired", "commitAfterHold", "commitAboveEstimate"]);
});

it("still denies in an outage what always denies, and lets a customer refuse", async () => {
  const fake = fakePolicyResolver({ acme: METERS, strict: METERS });
  const { enforcer, store } = setUp({
    resolve: async (customer, timeUs) => ({
      ...(await fake.resolve(customer, timeUs)),
      onOutage: customer === "strict" ? "refuse" : undefined,
    }),
  });
  for (const customer of ["acme", "strict", "nobody"]) await enforcer.reserveOutcome(customer, "unlimited", 1);
  store.down();
  expect((await enforcer.reserveOutcome("acme", "blocked", 1)).failedOpen()).toBe(true);
  expect(await enforcer.reserveOutcome("strict", "blocked", 1)).toMatchObject({
    outcome: "indeterminate",
    reservation: undefined,
  });
  expect(await enforcer.reserveOutcome("acme", "off", 1)).toMatchObject({ reason: "chargeDisabled" });
  expect(await enforcer.reserveOutcome("nobody", "blocked", 1)).toMatchObject({ reason: "noPlan" });
  store.up();
});

it("imports no driver and no server", async () => {
  const { metafile } = await build({
    entryPoints: ["sdk/enforcement/index.ts"],
    bundle: true,
    write: false,
    metafile: true,
    platform: "node",
    format: "esm",
    packages: "external",
  });
  const imported = Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  expect(imported).toContain("zod");
  expect(imported.filter((path) => /^(pg|kafkajs|fastify|pino|@electric-sql|store\/|services\/)/.test(path))).toEqual(
    [],
  );
});
