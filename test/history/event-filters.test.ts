import { beforeAll, expect, test } from "vitest";
import { createClient } from "../../sdk/client/index.js";
import { call, listAll, suiteApi } from "../api/api-fixtures.js";
import { ADMIN_KEY } from "../support/meterline.js";

const api = suiteApi();
const ids = async (query: string) => (await listAll(api, `/events?${query}`, 2)).map(({ id }) => id);

beforeAll(() =>
  api.send(
    [1, 2, 3, 4, 5, 6].map((day) =>
      call("acme", `e${day}`, 1, { time: `2026-01-0${day}T00:00:00Z`, properties: { value: day, key: `k${day % 2}` } }),
    ),
  ),
);

test("events are listed by time and by property, a page at a time", async () => {
  expect(await ids("from=2026-01-02&to=2026-01-05")).toEqual(["e2", "e3", "e4"]);
  expect(await ids("where[key]=k1")).toEqual(["e1", "e3", "e5"]);
  expect(await ids("customer=acme&from=2026-01-02T00:00:00Z&where%5Bkey%5D=k1")).toEqual(["e3", "e5"]);
  expect(await ids("where[key]=k0&where[value]=2&where[value]=3")).toEqual(["e2"]);
  const client = createClient({ url: api.url, apiKey: ADMIN_KEY });
  const { data } = await client.get("/events", { params: { query: { where: { value: "4" } } } });
  expect(data.map(({ id }) => id)).toEqual(["e4"]);
});

test.each([
  ["from=yesterday", "from"],
  ["from=2026-01-05&to=2026-01-02", "from must be before to"],
  ["where=k1", "where[name]=value"],
  ["where[]=k1", "where"],
  ["where[key]=%00", "NUL"],
  ["where[__proto__]=x", "__proto__"],
])("%s is refused", async (query, cause) => {
  const { status, body } = await api.get(`/events?${query}`);
  expect([status, body.detail]).toEqual([400, expect.stringContaining(cause)]);
});

test("events are listed by reason, and newest first across partitions while more arrive", async () => {
  const customers = ["a", "b", "c", "d", "e", "f", "g"];
  for (const customer of customers) await api.send([call(customer, `n-${customer}`, 1, { type: "unmetered" })]);
  const newest = customers.map((customer) => `n-${customer}`).reverse();
  expect((await ids("reason=noMeter")).sort()).toEqual(newest.toReversed());
  expect(await ids("reason=noMeter&order=newest")).toEqual(newest);
  expect(await ids("order=newest")).toEqual([...newest, "e6", "e5", "e4", "e3", "e2", "e1"]);
  expect(await ids("order=newest&from=2026-01-02&to=2026-01-05&type=call")).toEqual(["e4", "e3", "e2"]);

  const { body: first } = await api.get("/events?order=newest&limit=1");
  await api.send(customers.map((customer) => call(customer, "later", 1)));
  const { body: second } = await api.get(`/events?order=newest&limit=6&cursor=${first.next}`);
  expect(second.data.map(({ id }) => id)).toEqual(newest.slice(1));
  expect((await api.get(`/events?cursor=${first.next}`)).body.code).toBe("invalidCursor");
});
