import { expect, test } from "vitest";
import { catalogAt, event, replayBooks } from "./replay-fixtures.js";

test("an account is rated again only once all its set-aside events are replayed", async () => {
  const books = await replayBooks();
  await books.send([event(1)]);
  await books.runtime.db.query("update accounts set set_aside = 'test', holder = 0");
  await books.send([event(2), event(3, { time: "2025-02-10T00:00:00Z" })]);
  const setAside = () => books.one("select count(*) from accounts where set_aside is not null");
  await books.replay({ customer: "acme", from: "2025-01-20", to: "2025-01-21" });
  expect([await books.billed(), await setAside()]).toEqual([2, 1]);
  await books.replay({ customer: "acme" });
  expect([await books.billed(), await setAside()]).toEqual([3, 0]);
});

test("many pages of one customer's events on two lanes count once each, and offsets select their periods", async () => {
  const books = await replayBooks();
  for (const lane of [0, 1])
    await books.append(
      Array.from({ length: 6000 }, (_, n) => event(`${lane}-${n}`)),
      lane,
    );
  await books.send([event("february", { time: "2025-02-10T00:00:00Z" })], 1);
  await books.apply(catalogAt(2));
  expect((await books.replay({ offsets: { 1: 6000 }, catalogVersion: 2 })).progress.events).toBe(1);
  expect((await books.replay({ customer: "acme", catalogVersion: 2 })).progress.events).toBe(12_001);
  expect(await books.billed()).toBe(24_002);
});

test("an event type does not reprice a short period that lies between two of its events", async () => {
  const books = await replayBooks();
  const at = (hour: string) => `2025-01-10T${hour}:00:00Z`;
  await books.post("/customers/acme/subscriptions", { plan: "pro", start: at("10"), end: at("12") });
  await books.send([
    event("before", { type: "gauge", time: at("09") }),
    event("within", { time: at("11"), quantity: 100 }),
    event("after", { type: "gauge", time: at("13") }),
  ]);
  const before = await books.billed();
  await books.apply(catalogAt(2));
  await books.replay({ eventCode: "gauge", catalogVersion: 2 });
  expect((await books.billed()) - before).toBe(2);
});
