import { afterAll, beforeAll, expect, it } from "vitest";
import { type MeterlineApi, startMeterlineApi } from "../support/api.js";
import { stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";

const charges = (unitAmount) => ({ units: { price: { model: "unit", unitAmount } } });
const CATALOG = {
  currency: "USD",
  meters: { units: { event: "call", aggregation: "sum" } },
  plans: { dollars: { charges: charges("0.1") }, yen: { currency: "JPY", charges: charges("15") } },
  defaultPlan: "dollars",
  subscriptions: [{ customer: "kyoto", plan: "yen", start: "2025-03-01T00:00:00Z", end: "2025-04-01T00:00:00Z" }],
};
const SPAN = "/overview?from=2025-03-01T00:00:00Z&to=2025-03-04T00:00:00Z";

const call = (id, customer, time, quantity, type = "call") => ({ id, customer, type, time: `2025-${time}Z`, quantity });

describeOnStack("GET /overview", () => {
  let api: MeterlineApi;
  beforeAll(async () => {
    api = await startMeterlineApi({ env: stackEnv(), catalog: CATALOG });
    await api.send([
      call("before", "acme", "02-28T23:59:59.999999", "1000"),
      call("a", "acme", "03-01T00:00:00", "1"),
      call("a", "acme", "03-01T00:00:00", "1"),
      call("b", "birch", "03-01T12:00:00", "2"),
      call("c", "acme", "03-03T23:59:59.999999", "9007199254740993"),
      call("d", "kyoto", "03-03T01:00:00", "4"),
      call("e", "acme", "03-03T02:00:00", "1", "other"),
      call("f", "acme", "03-03T03:00:00", undefined),
      call("after", "acme", "03-04T00:00:00", "1000", "other"),
    ]);
  });
  afterAll(() => api.stop());

  it("adds up each day exactly, and each currency apart", async () => {
    expect((await api.get(SPAN)).body).toMatchObject({
      days: ["2025-03-01", "2025-03-02", "2025-03-03"],
      revenue: [
        { currency: "JPY", total: "60", meters: [{ meter: "units", daily: ["0", "0", "60"] }] },
        { currency: "USD", total: "900719925474099.6", meters: [{ daily: ["0.3", "0", "900719925474099.3"] }] },
      ],
      usage: [{ meter: "units", total: "9007199254741000", daily: ["3", "0", "9007199254740997"] }],
      events: { read: 7, daily: [3, 0, 4] },
      reasons: [
        { status: "duplicate", reason: "duplicate", count: 1 },
        { status: "rejected", reason: "missingNumber", count: 1 },
        { status: "unrated", reason: "noMeter", count: 1 },
      ],
    });
  });

  it("takes whole days, the last 30 by default, and refuses a span that is empty or too long", async () => {
    const widened = await api.get("/overview?from=2025-03-01T18:00:00Z&to=2025-03-02T00:00:01Z");
    expect(widened.body.days).toEqual(["2025-03-01", "2025-03-02"]);
    const { body } = await api.get("/overview");
    expect([body.days.length, body.revenue, body.events.read]).toEqual([30, [], 0]);
    for (const query of ["from=2025-03-02T00:00:00Z&to=2025-03-01T00:00:00Z", "from=2001-01-01T00:00:00Z"]) {
      expect((await api.get(`/overview?${query}`)).body).toMatchObject({ status: 400, code: "invalidRequest" });
    }
  });

  it("counts an event under its latest verdict only", async () => {
    await api.apply({
      ...CATALOG,
      meters: { ...CATALOG.meters, others: { event: "other", aggregation: "count" } },
      plans: { ...CATALOG.plans, dollars: { charges: { ...charges("0.1"), others: charges("1").units } } },
    });
    const { jobId } = (await api.post("/replay", { customer: "acme" })).body;
    await expect.poll(async () => (await api.get(`/replay/${jobId}`)).body.status).toBe("promoted");
    expect((await api.get(SPAN)).body.reasons.map(({ status }) => status)).toEqual(["duplicate", "rejected"]);
  });
});
