import { afterAll, beforeAll, expect, it } from "vitest";
import { decimal, formatDecimal, sumOf } from "../../domain/values/index.js";
import { booksForTest, catalogOf, PER_UNIT, call as used } from "../invoicing/invoicing-fixtures.js";
import { promoted } from "../reconciliation/reconciliation-fixtures.js";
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
    const { jobId } = (await api.post("/replay", { customer: "acme", catalogVersion: 2 })).body;
    await expect.poll(async () => (await api.get(`/replay/${jobId}`)).body.status).toBe("promoted");
    expect((await api.get(SPAN)).body.reasons.map(({ status }) => status)).toEqual(["duplicate", "rejected"]);
  });
});

it("adds up to the invoices, with fees and corrections on their own days and each meter once", async () => {
  const plan = (unitAmount) => ({
    fee: "30",
    charges: { calls: { price: { model: "unit", unitAmount } }, again: { ...PER_UNIT, meter: "calls" } },
  });
  const subscriptions = [{ customer: "acme", plan: "pro", start: "2026-04-01", discounts: [{ percent: 10 }] }];
  const books = await booksForTest({
    catalog: catalogOf({ pro: plan("0.333") }, { subscriptions }),
    now: "2026-04-25",
  });
  await books.post("/customers/acme/grants", { id: "g", amount: "5" });
  const voided = used("acme", "04-03", 100);
  await books.send([used("acme", "04-02", 10), voided, used("acme", "04-20", 1)]);
  async function april() {
    await books.caughtUp();
    const { revenue, usage } = (await books.get("/overview?from=2026-04-01&to=2026-05-01")).body;
    const lines = (await books.invoices("acme")).flatMap(({ periodStart, lines }) =>
      lines.filter(({ corrects }) => (corrects?.periodStart ?? periodStart).startsWith("2026-04")),
    );
    expect(revenue[0].invoiced).toBe(formatDecimal(sumOf(lines, ({ amount }) => decimal(amount))));
    const days = ({ daily }) =>
      Object.fromEntries(daily.flatMap((each, day) => (each === "0" ? [] : [[day + 1, each]])));
    const [terms, calls] = revenue[0].meters;
    return { credit: revenue[0].credit, lastFees: terms.daily.slice(-2), cost: days(calls), quantity: days(usage[0]) };
  }
  const first = {
    credit: "5",
    lastFees: ["1", "1"],
    cost: { 2: "13.33", 3: "133.3", 20: "1.33" },
    quantity: { 2: "10", 3: "100", 20: "1" },
  };
  expect(await april()).toEqual(first);
  books.setTime("2026-05-02");
  await books.finalize("acme", "04-01");
  expect(await april()).toEqual(first);

  await books.start("replay");
  await promoted(books, "/events/void", {
    events: [{ customer: "acme", type: "call", id: voided.id }],
    reason: "test",
  });
  await books.send([used("acme", "04-05", 3)]);
  await books.apply(catalogOf({ pro: plan("2") }, { subscriptions }));
  await promoted(books, "/replay", { customer: "acme", catalogVersion: 2 });
  expect(await april()).toEqual({
    ...first,
    cost: { 2: "30", 5: "9", 20: "3" },
    quantity: { 2: "10", 5: "3", 20: "1" },
  });
  expect((await books.get("/reconciliation")).body.discrepancies).toEqual([]);
});

describeOnStack("a gauge in the overview", () => {
  it("spreads the level that a gauge carried into a cycle over its days", async () => {
    const meters = { seats: { event: "seat", aggregation: "timeWeighted" } };
    const subscriptions = [{ customer: "acme", plan: "team", start: "2026-03-01" }];
    const catalog = catalogOf({ team: { charges: { seats: PER_UNIT } } }, { meters, subscriptions });
    const books = await booksForTest({ catalog, now: "2026-05-01" });
    await books.send([used("acme", "03-02", 30, "seat"), used("acme", "04-10", 30, "seat")]);
    const [seats] = (await books.get("/overview?from=2026-04-01&to=2026-05-01")).body.revenue[0].meters;
    expect(seats.daily).toEqual(Array(30).fill("1"));
  });
});
