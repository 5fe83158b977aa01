import { afterAll, beforeAll, expect, it } from "vitest";
import { createEnforcer } from "../../sdk/enforcement/index.js";
import { startMeterlineApi } from "../support/api.js";
import { ADMIN_KEY, stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";

const unit = (unitAmount) => ({ model: "unit", unitAmount });
const tiers = [
  { upTo: 10, unitAmount: "2" },
  { upTo: null, unitAmount: "1" },
];
const prepaid = { billingMode: "prepaid", credit: { amount: "10" } };

/** The meter, its charge, the plan's terms; an amount, how often it is admitted, the quantity rated, and then the denial. */
const CASES = {
  block: [{}, { allowance: 10 }, {}, 3, 3, "9", "allowanceExhausted"],
  count: [{ aggregation: "count" }, { allowance: 5 }, {}, 2, 2, "4", "allowanceExhausted"],
  rounded: [{ round: { to: 60, mode: "up" } }, { allowance: 240 }, {}, 61, 2, "240", "allowanceExhausted"],
  multiplied: [{ multiplier: 2, eventMinimum: 2, value: "a.b" }, { allowance: 9 }, {}, 1, 2, "8", "allowanceExhausted"],
  filtered: [{ where: { model: "large" }, window: "hour" }, { allowance: 2 }, {}, 1, 2, "2", "allowanceExhausted"],
  prepaid: [{}, { allowance: 2, price: unit("2") }, prepaid, 1, 7, "7", "insufficientFunds"],
  volume: [{}, { price: { model: "volume", tiers } }, prepaid, 1, 5, "5", "insufficientFunds"],
  packaged: [{}, { price: { model: "package", size: 3, amount: "4" } }, prepaid, 1, 6, "6", "insufficientFunds"],
  grouped: [{}, { groupBy: ["model"], price: unit("5") }, prepaid, 1, 2, "2", "insufficientFunds"],
  limited: [{}, { price: unit("3") }, {}, 1, 3, "3", "spendLimitReached"],
  listed: [{ where: { model: ["a", "b"] } }, { allowance: 9 }, {}, 1, 0, undefined, "filterMismatch"],
  peak: [{ aggregation: "max" }, { allowance: 9 }, {}, 1, 0, undefined, "unsupportedMeter"],
  disabled: [{}, { enabled: false }, {}, 1, 0, undefined, "chargeDisabled"],
  blockedGroups: [{}, { groupBy: ["model"], allowance: 9 }, {}, 1, 0, undefined, "unsupportedCharge"],
  perEvent: [
    {},
    { price: { model: "percentage", rate: 1, perEvent: 1 } },
    prepaid,
    1,
    0,
    undefined,
    "unsupportedCharge",
  ],
};
const cases = Object.entries(CASES);
const start = new Date(Date.now() - 3_600_000).toISOString();
const catalog = {
  currency: "USD",
  meters: Object.fromEntries(
    cases.flatMap(([name, [meter]]) => [
      [name, { event: name, aggregation: "sum", ...meter }],
      [`${name}Sibling`, { event: name, aggregation: "sum", value: "other" }],
    ]),
  ),
  plans: Object.fromEntries(cases.map(([name, [, charge, plan]]) => [name, { ...plan, charges: { [name]: charge } }])),
  subscriptions: [
    ...cases.flatMap(([plan]) =>
      ["sdk", "http"].map((way) => ({
        customer: `${way}-${plan}`,
        plan,
        start,
        ...(plan === "limited" && { spendLimit: "10" }),
      })),
    ),
    ...["ttl", "silent", "forged"].map((customer) => ({ customer, plan: "block", start })),
  ],
};

describeOnStack("enforcement of a catalog's terms", () => {
  let api: Awaited<ReturnType<typeof startMeterlineApi>>;
  beforeAll(async () => {
    api = await startMeterlineApi({
      env: stackEnv({ METERLINE_LEASE_WRITE_OFF_MS: "1000", METERLINE_LOG_LEVEL: "error" }),
      catalog,
    });
  });
  afterAll(() => api.stop());
  const reserve = async (id, customer, meter, estimate, more = {}) =>
    (await api.post("/reservations", { id, customer, buckets: [{ meter, estimate }], ...more })).body;

  it.each(cases)("%s", async (meter, [, , , amount, times, quantity, reason]) => {
    const enforcer = createEnforcer({ url: api.url, apiKey: ADMIN_KEY, bufferDir: false, timeoutMs: 60_000 });
    const ranks = Array.from({ length: times + 2 }, (_, rank) => rank);
    const outcomes = await Promise.all(ranks.map(() => enforcer.reserveOutcome(`sdk-${meter}`, meter, amount)));
    for (const { reservation } of outcomes) if (reservation) await enforcer.commit(reservation, amount);
    await enforcer.close();
    const answers = await Promise.all(ranks.map((rank) => reserve(`${meter}-${rank}`, `http-${meter}`, meter, amount)));
    for (const { id, outcome } of answers) if (outcome === "allowed") await api.post(`/reservations/${id}/commit`);
    await api.caughtUp();
    for (const [way, all] of Object.entries({ sdk: outcomes, http: answers })) {
      expect(all.filter(({ outcome }) => outcome !== "allowed").map((each) => each.reason)).toEqual([reason, reason]);
      const lines = (await api.invoices(`${way}-${meter}`)).flatMap((invoice) => invoice.lines);
      expect(lines.find(({ kind }) => kind === "usage")?.quantity).toBe(quantity);
    }
    const held = "select id from leases where customer like $1 and not settled";
    expect(await api.runtime.db.query(held, [`%-${meter}`])).toEqual([]);
  });

  it("repeats a reservation, ends it at its TTL, and still records a late commit once", async () => {
    const first = await reserve("t1", "ttl", "block", 10, { ttlMs: 1500 });
    expect(await reserve("t1", "ttl", "block", 10)).toEqual(first);
    expect(await reserve("t1", "ttl", "block", 9)).toMatchObject({ status: 409 });
    await expect.poll(async () => (await reserve("t2", "ttl", "block", 1)).outcome).toBe("allowed");
    expect((await api.post("/reservations/t2/release")).body.status).toBe("released");
    expect((await api.post("/reservations/t1/commit", { actuals: { block: 4 } })).body.signals).toEqual([
      "commitAfterHold",
    ]);
    await api.post("/reservations/t1/commit", { actuals: { block: 5 } });
    expect(await reserve("t3", "ttl", "block", 7)).toMatchObject({ outcome: "denied", remaining: "6" });
  });

  it("holds a silent lease against repeats and strangers, until it is written off", async () => {
    const timeUs = Date.now() * 1000;
    const { policy } = (await api.post("/leases/policy", { customer: "silent", timeUs })).body;
    const request = { id: "quiet", sequence: 1, owner: "a", customer: "silent", meter: "block", timeUs, durationMs: 1 };
    const ask = async () =>
      (await api.post("/leases", { ...request, periodId: policy.period.id, need: "1", want: "10" })).body.lease;
    expect([await ask(), await ask()]).toMatchObject([{ units: "5" }, { units: "5" }]);
    const event = {
      id: "e",
      customer: "silent",
      type: "block",
      quantity: 1,
      properties: { other: 0 },
      leases: { block: "quiet" },
    };
    await api.send([
      event,
      event,
      { ...event, customer: "forged" },
      { ...event, customer: "forged", id: "f", leases: { block: "' ✗" } },
    ]);
    expect(await api.runtime.db.query("select rated::int from leases where id = 'quiet'")).toEqual([{ rated: 1 }]);
    await expect.poll(async () => (await reserve("s", "silent", "block", 9)).outcome).toBe("allowed");
    expect(await ask()).toEqual({ status: "ended" });
  });
});
