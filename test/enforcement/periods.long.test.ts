import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { createEnforcer } from "../../sdk/enforcement/index.js";
import { startApi } from "../../services/api/index.js";
import { apiClient, startMeterlineApi } from "../support/api.js";
import { ADMIN_KEY, stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";

const catalog = `
currency: USD
meters:
  calls: { event: call, aggregation: sum }
  jobs: { event: job, aggregation: sum }
  weighed: { event: weighed, aggregation: weightedSum, weight: size }
  requests: { event: request, aggregation: count }
  tokens: { event: request, aggregation: sum, value: tokens }
  least: { event: request, aggregation: min, value: usage.ms }
  mean: { event: request, aggregation: average, value: usage.ms }
  last: { event: request, aggregation: latest, value: usage.ms }
  floored: { event: request, aggregation: sum, eventMinimum: 60 }
plans:
  daily: { period: day, charges: { calls: { allowance: 4 } } }
  weighed: { charges: { weighed: { allowance: 10 } } }
  prepaid:
    billingMode: prepaid
    charges: { calls: { price: &one { model: unit, unitAmount: "1" } }, jobs: { price: *one } }
  twice:
    billingMode: prepaid
    credit: { amount: "9" }
    charges: { calls: { price: *one }, extra: { meter: calls, allowance: 1, price: *one } }
  dated:
    billingMode: prepaid
    credit: { amount: "6" }
    charges: { calls: { price: *one, prices: [{ from: "2024-03-02T00:00:00Z", price: { model: unit, unitAmount: "2" } }] } }
  small: { charges: { calls: { allowance: 4 } } }
  large: { charges: { calls: { allowance: 16 } } }
  cheap: { charges: { calls: { price: *one } } }
  dear: { charges: { calls: { price: &three { model: unit, unitAmount: "3" } } } }
  ladder:
    charges: { calls: { price: &ladder { model: graduated, tiers: [{ upTo: 3, unitAmount: "0" }, { upTo: null, unitAmount: "1" }] } } }
  steeper:
    charges: { calls: { price: { model: graduated, tiers: [{ upTo: 3, unitAmount: "0" }, { upTo: null, unitAmount: "2" }] } } }
  models:
    charges: &models
      calls:
        groupBy: [model]
        prices:
          - { where: { model: free }, price: { model: unit, unitAmount: "0" } }
          - { where: { model: small }, price: *one }
          - { where: { model: large }, price: *three }
      jobs: { groupBy: [model], allowance: 2, price: *one }
      weighed: { groupBy: [model], price: *ladder }
  prepaidModels: { billingMode: prepaid, credit: { amount: "7" }, charges: *models }
  blockedModels: { charges: { calls: { groupBy: [model], allowance: 3 } } }
  siblings:
    charges:
      { requests: { price: *one }, tokens: { price: *one }, least: { price: *one }, mean: { price: *one },
        last: { price: *one }, floored: { price: *one } }`;

function overTime(way: "sdk" | "http") {
  let api: Awaited<ReturnType<typeof startMeterlineApi>>;
  let other: Awaited<ReturnType<typeof startApi>>;
  beforeAll(async () => {
    api = await startMeterlineApi({ env: stackEnv(), catalog, now: "2024-03-01T00:00:00Z" });
    other = await startApi(api.runtime, { host: "127.0.0.1", port: 0, operationsOnly: false });
  });
  afterAll(async () => {
    await other.stop();
    await api.stop();
  });

  /** Over HTTP, each commit goes to another API than its reservation. */
  async function subscribe(customer, plan, terms = {}, options = {}) {
    api.setTime("2024-03-05T12:00:00Z");
    const subscription = { plan, start: "2024-03-01T00:00:00Z", ...terms };
    const { status, body } = await api.post(`/customers/${customer}/subscriptions`, subscription);
    expect(status).toBeLessThan(300);
    const { clock } = api.runtime;
    const enforcer = createEnforcer({
      url: api.url,
      apiKey: ADMIN_KEY,
      bufferDir: false,
      timeoutMs: 60_000,
      clock,
      ...options,
    });
    onTestFinished(() => enforcer.close());
    async function reserve(meter, estimate, properties?) {
      if (way === "sdk") {
        const { reservation, reason } = await enforcer.reserveOutcome(customer, meter, estimate, { properties });
        return { reason, commit: (given?) => enforcer.commit(reservation, estimate, given) };
      }
      const request = { customer, buckets: [{ meter, estimate }], properties };
      const { id, reason } = (await api.post("/reservations", request)).body;
      return {
        reason,
        commit: (given?) => apiClient(other.url).post(`/reservations/${id}/commit`, { properties: given }),
      };
    }
    return {
      reserve,
      enforcer,
      change: async (fields) =>
        expect((await api.call("PATCH", `/subscriptions/${body.id}`, fields)).status).toBeLessThan(300),
      /** Spends single units until it is denied. */
      async drain(meter, properties?) {
        for (let admitted = 0; admitted < 20; admitted++) {
          const { reason, commit } = await reserve(meter, "1", properties);
          if (reason) return [admitted, reason];
          await commit();
        }
      },
      async quantities() {
        await enforcer.flush();
        await api.caughtUp();
        const invoices = (await api.invoices(customer)).toSorted((a, b) => a.periodStart.localeCompare(b.periodStart));
        return invoices
          .map(({ lines }) => lines.filter(({ kind }) => kind === "usage"))
          .filter((lines) => lines.length > 0)
          .map((lines) => Object.fromEntries(lines.map(({ charge, quantity }) => [charge, quantity])));
      },
    };
  }
  const grant = async (customer, body) =>
    expect((await api.post(`/customers/${customer}/grants`, body)).status).toBeLessThan(300);

  it.each([
    ["weighed", {}, "weighed", { size: "2.5" }, [4, "allowanceExhausted"]],
    ["twice", {}, "calls", undefined, [5, "insufficientFunds"]],
    ["dated", {}, "calls", undefined, [3, "insufficientFunds"]],
    ["daily", { overrides: { charges: { calls: { allowance: 2 } } } }, "calls", undefined, [2, "allowanceExhausted"]],
  ])("keeps to the plan %s with %j", async (plan, terms, meter, properties, expected) => {
    const { drain, quantities } = await subscribe(plan, plan, terms);
    expect(await drain(meter, properties)).toEqual(expected);
    await quantities();
    expect(await drain(meter, properties)).toEqual([0, expected[1]]);
  });

  it("gives a new period its whole allowance, and bills a hold in the period that admitted it", async () => {
    const { reserve, drain, quantities } = await subscribe("rollover", "daily");
    api.setTime("2024-03-05T23:59:00Z");
    const held = await reserve("calls", 3);
    api.setTime("2024-03-06T00:00:01Z");
    expect(await drain("calls")).toEqual([4, "allowanceExhausted"]);
    await held.commit();
    expect(await quantities()).toEqual([{ calls: "3" }, { calls: "4" }]);
  });

  it("spends a grant only on its charges, and only until it expires", async () => {
    const { reserve, drain, quantities } = await subscribe("granted", "prepaid");
    await grant("granted", { id: "brief", amount: "10", charges: ["calls"], expires: "2024-03-05T12:05:00Z" });
    await grant("granted", { id: "lasting", amount: "2", charges: ["jobs"] });
    expect(await drain("jobs")).toEqual([2, "insufficientFunds"]);
    api.setTime("2024-03-05T12:04:55Z");
    const held = await reserve("calls", 3);
    api.setTime("2024-03-05T12:05:00Z");
    expect(await drain("calls")).toEqual([0, "insufficientFunds"]);
    await held.commit();
    expect(await quantities()).toEqual([{ calls: "3", jobs: "2" }]);
    const [{ total }] = await api.invoices("granted");
    expect(total).toBe("0.00");
    await grant("granted", { id: "more", amount: "2" });
    api.setTime("2024-03-05T12:06:00Z");
    expect(await drain("calls")).toEqual([2, "insufficientFunds"]);
    await quantities();
  });

  it("pools the allowance across a change of plan", async () => {
    const { drain, change, quantities } = await subscribe("pooled", "small");
    expect(await drain("calls")).toEqual([4, "allowanceExhausted"]);
    await quantities();
    api.setTime("2024-03-16T12:00:00Z");
    await change({ plan: "large", at: "2024-03-16T12:00:00Z" });
    expect(await drain("calls")).toEqual([6, "allowanceExhausted"]);
  });

  it("holds the latest spend limit against all that the cycle has spent", async () => {
    const { drain, change, enforcer, quantities } = await subscribe("limit", "ladder", { spendLimit: "2" });
    expect(await drain("calls")).toEqual([5, "spendLimitReached"]);
    await quantities();
    api.setTime("2024-03-05T13:00:00Z");
    await change({ spendLimit: "2" });
    expect(await drain("calls")).toEqual([0, "spendLimitReached"]);
    api.setTime("2024-03-05T14:00:00Z");
    await change({ plan: "steeper", spendLimit: "9" });
    expect(await enforcer.balance("limit", "calls")).toMatchObject({ rated: "5", budget: "7" });
    expect(await drain("calls")).toEqual([3, "spendLimitReached"]);
  });

  it("ends a policy and its leases at a scheduled change, and prices an earlier hold by its own terms", async () => {
    const { reserve, drain, change, quantities } = await subscribe(
      "scheduled",
      "dear",
      { spendLimit: "1000" },
      { leaseMs: 3_600_000, policyTtlMs: 3_600_000 },
    );
    await change({ plan: "cheap", spendLimit: "10", at: "2024-03-05T12:02:00Z" });
    const held = await reserve("calls", 2);
    api.setTime("2024-03-05T12:02:00Z");
    expect(await drain("calls")).toEqual([4, "spendLimitReached"]);
    await held.commit();
    await quantities();
    expect((await api.invoices("scheduled"))[0].total).toBe("10.00");
  });

  it("obeys a lowered limit within a lease's time", async () => {
    const { reserve, drain, change } = await subscribe(
      "lowered",
      "cheap",
      { spendLimit: "1000" },
      { leaseMs: 120_000, policyTtlMs: 3_600_000 },
    );
    await (await reserve("calls", 1)).commit();
    api.setTime("2024-03-05T12:01:00Z");
    await change({ spendLimit: "3" });
    api.setTime("2024-03-05T12:03:00Z");
    expect(await drain("calls")).toEqual([2, "spendLimitReached"]);
  });

  it.each([
    ["models", { spendLimit: "7" }, "spendLimitReached"],
    ["prepaidModels", {}, "insufficientFunds"],
  ])("admits what costs nothing once the money of %s is spent, and nothing else", async (plan, terms, reason) => {
    const { reserve, drain, quantities } = await subscribe(plan, plan, terms);
    expect(await drain("calls", { model: "large" })).toEqual([2, reason]);
    expect(await drain("calls", { model: "small" })).toEqual([1, reason]);
    const free = await reserve("calls", 1000, { model: "free" });
    expect(free.reason).toBeFalsy();
    await free.commit();
    expect(await drain("calls")).toEqual([0, reason]);
    for (const model of ["a", "b"]) {
      expect(await drain("jobs", { model })).toEqual([2, reason]);
      expect(await drain("weighed", { model })).toEqual([3, reason]);
    }
    await quantities();
    expect(await drain("jobs", { model: "a" })).toEqual([0, reason]);
    expect((await api.get(`/customers/${plan}/usage`)).body.data[0].cost).toBe("7");
  });

  it("blocks each group at its own allowance", async () => {
    const { drain } = await subscribe("blockedModels", "blockedModels");
    for (const model of ["a", null]) expect(await drain("calls", { model })).toEqual([3, "allowanceExhausted"]);
    expect(await drain("calls")).toEqual([0, "unsupportedCharge"]);
  });

  it("frees the money of usage that has no price, as soon as the rater has seen it", async () => {
    const { reserve, enforcer, quantities } = await subscribe("unpriced", "prepaidModels");
    await (await reserve("calls", 2)).commit({ model: "unheard of" });
    await quantities();
    expect(await enforcer.balance("unpriced", "calls")).toMatchObject({ budget: "7" });
  });

  it("feeds another meter of the event only the numbers that it was given", async () => {
    const { reserve, quantities } = await subscribe("siblings", "siblings");
    await (await reserve("tokens", 5)).commit({ usage: { ms: 30 } });
    await (await reserve("requests", 3)).commit({ usage: { ms: 10 }, tokens: 2 });
    await (await reserve("tokens", 1)).commit();
    expect(await quantities()).toEqual([{ requests: "5", tokens: "8", least: "10", mean: "20", last: "10" }]);
    expect((await api.get("/reconciliation?customer=siblings")).body).toMatchObject({ balanced: true });
  });
}

describeOnStack("enforcement over time, in the SDK", () => overTime("sdk"));
describeOnStack("enforcement over time, over HTTP", () => overTime("http"));
