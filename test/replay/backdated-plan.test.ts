import { expect, test } from "vitest";
import { catalogAt, event, replayBooks } from "./replay-fixtures.js";

test("a backdated subscription bills the usage that the earlier plan had no charge for", async () => {
  const catalog = catalogAt(2);
  const books = await replayBooks({
    catalog: { ...catalog, plans: { ...catalog.plans, free: {} }, defaultPlan: "free" },
  });
  await books.send([event(1, { quantity: 5 })]);
  expect(await books.verdicts()).toEqual(["noCharge"]);

  const { body } = await books.post("/customers/acme/subscriptions", { plan: "pro", start: "2025-01-01T00:00:00Z" });
  expect(body.replayJobId).toEqual(expect.any(String));
  await books.reaches(body.replayJobId, "promoted");
  expect(await books.verdicts()).toEqual(["rated"]);
  expect(await books.billed()).toBe(10);
});
