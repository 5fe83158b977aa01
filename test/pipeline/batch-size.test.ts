import { expect, it } from "vitest";
import { BatchSize } from "../../store/pipeline/index.js";
import { startMeterline } from "../support/meterline.js";

it("aims at as many facts as its most records, shrinks after a failure, and grows back", () => {
  const size = new BatchSize(10_000);
  const after = (records: number, facts: number) => {
    size.learn(records, facts);
    return size.records;
  };
  expect([after(1000, 1000), after(4000, 3900), after(0, 0)]).toEqual([4000, 10_000, 10_000]);
  expect([after(1000, 10_000), after(1000, 200_000), after(1, 50_000)]).toEqual([1000, 50, 1]);
  expect(after(1, 0)).toBe(4);
  size.shrink(1000);
  expect(size.records).toBe(250);
  size.shrink(0);
  expect(size.records).toBe(1);
});

it("splits a batch of too many facts, and bills each of its events once", async () => {
  const charge = { meter: "m", price: { model: "unit", unitAmount: 1 } };
  const charges = Object.fromEntries(Array.from({ length: 125 }, (_, index) => [`c${index}`, charge]));
  const meters = { m: { event: "e", aggregation: "count" } };
  const catalog = { currency: "USD", meters, plans: { all: { charges } }, defaultPlan: "all" };
  const meterline = await startMeterline({ catalog, roles: ["rater"] });
  try {
    const { db, log, environment } = meterline.runtime;
    const event = (id: number) => ({ id: `e${id % 790}`, customer: "acme", type: "e", time: "2025-01-10T00:00:00Z" });
    const records = Array.from({ length: 800 }, (_, id) => ({ key: "acme", value: JSON.stringify(event(id)) }));
    await log.append(environment.usageTopic, records, 0);
    const lane = () => db.query("select rated_records, duplicate_records from lanes where lane = 0");
    await expect.poll(lane).toEqual([{ rated_records: 790, duplicate_records: 10 }]);
    const rows = await db.query(
      "select last_sequence - first_sequence + 1 as facts from outbox order by last_sequence",
    );
    expect(rows.map(({ facts }) => facts)).toEqual([25_000, 32_000, 32_000, 9750]);
    expect(await db.query("select sum(cost)::int as total from lines")).toEqual([{ total: 98_750 }]);
  } finally {
    await meterline.stop();
  }
});
