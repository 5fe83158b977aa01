import { beforeAll, expect, test } from "vitest";
import { listCustomers } from "../../store/accounts/index.js";
import { listInvoices } from "../../store/invoicing/index.js";
import { workOf } from "../history/work-of.js";
import { CATALOG, call, suiteApi } from "./api-fixtures.js";

const CUSTOMERS = 100_000;
const BATCH = 10_000;
const RUNS = 5;
const api = suiteApi({ catalog: { ...CATALOG, invoicing: { finalize: "manual" } } });

beforeAll(async () => {
  for (let first = 0; first < CUSTOMERS; first += BATCH)
    await api.append(Array.from({ length: BATCH }, (_, n) => call(`c${first + n}`, "e", 20)));
  await api.caughtUp();
  const { db } = api.runtime;
  await db.query("update accounts set profile = jsonb_build_object('name', 'Shop ' || md5(customer) || ' Ltd')");
  await api.put("/customers/c77777", { name: "Zürich Bakery" });
  await api.post(`/invoices/${(await api.invoices("c5"))[0].id}/finalize`);
  await db.query("analyze accounts, periods, invoices");
}, 600_000);

test.each([
  [listCustomers, { find: "zurich" }, 1],
  [listCustomers, { find: "c9999" }, 11],
  [listCustomers, { find: "nobody" }, 0],
  [listCustomers, { order: "newest" }, 25],
  [listInvoices, { number: 1 }, 1],
  [listInvoices, { order: "newest" }, 25],
  [listInvoices, { order: "newest", status: "draft" }, 25],
  [listInvoices, { order: "newest", status: "final" }, 1],
  [listInvoices, { order: "newest", customer: "c7" }, 1],
])("list %# reads little more than its page", async (list, filter, found) => {
  const query = { ...filter, limit: 25 };
  const { rows, result } = await workOf(api.runtime, (counted) =>
    list(list === listCustomers ? counted.db : counted, query),
  );
  expect(result.data.length).toBeGreaterThanOrEqual(found);
  expect(rows).toBeLessThan(2000);
});

test("the console's lists answer, in the times that this prints", async () => {
  const medianMs = {};
  for (const path of [
    "/customers?order=newest",
    "/customers?find=zurich",
    "/customers?find=ltd",
    "/invoices?order=newest",
    "/invoices?order=newest&status=final",
    "/invoices?order=newest&number=1",
    "/events?order=newest",
    "/events?order=newest&customer=c7",
  ]) {
    const times = [];
    for (let run = 0; run < RUNS; run++) {
      const startMs = performance.now();
      const { body } = await api.get(`${path}&limit=25`);
      times.push(performance.now() - startMs);
      expect(body.data.length).toBeGreaterThan(0);
    }
    medianMs[path] = Math.round(times.sort((a, b) => a - b)[RUNS >> 1]);
  }
  console.table(medianMs);
});
