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
  async function subscribe(customer, plan, terms = {}) {
    api.setTime("2024-03-05T12:00:00Z");
    const subscription = { plan, start: "2024-03-01T00:00:00Z", ...terms };
    expect((await api.post(`/customers/${customer}/subscriptions`, subscription)).status).toBeLessThan(300);
    const { clock } = api.runtime;
    const enforcer = createEnforcer({ url: api.url, apiKey: ADMIN_KEY, bufferDir: false, timeoutMs: 60_000, clock });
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
