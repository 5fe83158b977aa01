import { beforeAll, expect, test } from "vitest";
import { decimal, formatDecimal, sumOf } from "../../domain/values/index.js";
import { suiteApi } from "../api/api-fixtures.js";

const unit = (unitAmount: string) => ({ model: "unit", unitAmount });
const byModel = (large: string, small: string) => [
  { where: { model: "large" }, price: unit(large) },
  { where: { model: "small" }, price: unit(small) },
];
const tokens = { groupBy: ["model"], prices: byModel("3", "0.335"), cost: { prices: byModel("1.0007", "0.1") } };
const dated = [{ price: unit("1") }, { from: "2025-06-16", price: unit("2") }];
const api = suiteApi({
  catalog: {
    currency: "USD",
    meters: { tokens: { event: "call", aggregation: "sum" } },
    plans: {
      pro: { fee: "20", charges: { tokens } },
      euro: { currency: "EUR", charges: { tokens } },
      capped: { charges: { tokens: { ...tokens, maximum: "10" } } },
      floored: { charges: { tokens: { ...tokens, minimum: "100" } } },
      included: { charges: { tokens: { ...tokens, allowance: 10 } } },
      free: { invoice: false, credit: { amount: "5" }, charges: { tokens } },
      dated: { charges: { tokens: { price: unit("5"), cost: { prices: dated } } } },
      cards: { charges: { tokens: { price: unit("1"), cost: { model: "percentage", rate: "2", perEvent: "0.3" } } } },
    },
    defaultPlan: "pro",
    invoicing: { finalize: "manual" },
  },
});

const JUNE = "from=2025-06-01&to=2025-07-01";
let ids = 0;
const call = (customer: string, model: string, quantity: number, time = "06-10T00:00:00Z") => {
  return { id: `e${ids++}`, customer, type: "call", time: `2025-${time}`, quantity, properties: { model } };
};
async function post(path: string, body?: object) {
  const answer = await api.post(path, body);
  expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
  return answer.body;
}
const subscribe = (customer: string, plan: string, more = {}) =>
  post(`/customers/${customer}/subscriptions`, { plan, start: "2025-06-01", end: "2025-08-01", ...more });
/** Each row as its group, revenue and cost. */
async function margin(query: string) {
  const { status, body } = await api.get(`/margin?${query}`);
  expect(status, body.detail).toBe(200);
  return body.data.map(({ group, revenue, cost }: Record<string, object>) =>
    [...Object.values(group as object), revenue, cost].map(String).join(" "),
  );
}

beforeAll(async () => {
  const discounts = [{ percent: "20" }];
  await subscribe("acme", "pro", { discounts });
  await subscribe("odd", "capped", { discounts: [{ percent: "33.3" }, { percent: "7", where: { model: "small" } }] });
  await subscribe("floor", "floored", { discounts });
  await subscribe("mid", "included", { start: "2025-06-15" });
  await subscribe("tokyo", "pro", { timezone: "Asia/Tokyo" });
  for (const plan of ["euro", "free", "dated", "cards"]) await subscribe(plan, plan);
  await subscribe("prepaid", "free");
  await post("/customers/prepaid/grants", { id: "bought", amount: "10", paid: "10", start: "2025-06-01" });
  await post("/customers/acme/grants", { id: "gift", amount: "7", start: "2025-06-01" });
  const { id } = await subscribe("upgraded", "free");
  expect((await api.call("PATCH", `/subscriptions/${id}`, { plan: "pro", at: "2025-06-16" })).status).toBe(200);
  await api.send([
    ...["acme", "odd", "floor", "euro", "free", "prepaid"].map((customer) => call(customer, "large", 10)),
    ...["acme", "odd"].map((customer) => call(customer, "small", 7)),
    call("mid", "large", 6, "07-02T00:00:00Z"),
    call("mid", "large", 8, "06-20T00:00:00Z"),
    call("tokyo", "large", 1, "06-30T16:00:00Z"),
    ...["dated", "cards", "upgraded"].flatMap((name) => [
      call(name, "large", 10),
      call(name, "large", 100, "06-20T00:00:00Z"),
    ]),
  ]);
});

test("margin is by customer and model, after discounts, and without fees or credit", async () => {
  expect((await api.get(`/margin?${JUNE}&groupBy=customer,model&customer=acme`)).body).toEqual({
    data: [
      { group: { customer: "acme", model: "large" }, currency: "USD", revenue: "24", cost: "10.007", margin: "13.993" },
      { group: { customer: "acme", model: "small" }, currency: "USD", revenue: "1.88", cost: "0.7", margin: "1.18" },
    ],
  });
});

test.each([
  ["a top-up to a minimum, and its discount, are no usage", "customer=floor", ["24 10.007"]],
  ["a free plan shows its cost", "customer=free", ["0 10.007"]],
  ["on a free plan, bought credit is revenue", "customer=prepaid", ["10 10.007"]],
  ["time before an upgrade earns nothing", "customer=upgraded", ["300 110.077"]],
  ["a cost changes on its date", "customer=dated&groupBy=charge,model", ["tokens null 550 210"]],
  ["a percentage is of each event", "customer=cards", ["110 2.8"]],
  ["a percentage falls on its event's day", "customer=cards&from=2025-06-11", ["100 2.3"]],
  ["months share a cycle by event time", "customer=mid&groupBy=month", ["2025-06 0 8.0056", "2025-07 12 6.0042"]],
  ["so do from and to", `customer=mid&${JUNE}`, ["0 8.0056"]],
  ["a stretch with no usage has no row", "customer=mid&from=2025-06-21&to=2025-07-02", []],
  ["a month is the customer's own", "customer=tokyo&groupBy=month", ["2025-07 3 1.0007"]],
  ["and so is a plain date", `customer=tokyo&${JUNE}`, []],
  ["but not an instant", "customer=tokyo&to=2025-07-01T00:00:00Z", ["3 1.0007"]],
])("%s", async (_, query, expected) => {
  expect(await margin(query)).toEqual(expected);
});

test("currencies are never added together", async () => {
  const { data } = (await api.get(`/margin?${JUNE}`)).body;
  expect(data).toMatchObject([{ group: {}, currency: "EUR", revenue: "30" }, { currency: "USD" }]);
});

test("revenue adds up to the invoices to the cent, with late usage in its own month, and they show no cost", async () => {
  const revenue = async () => {
    const { data } = (await api.get(`/margin?${JUNE}&customer=odd&groupBy=model`)).body;
    return formatDecimal(sumOf(data, (row: { revenue: string }) => decimal(row.revenue)));
  };
  const invoiced = async () => formatDecimal(sumOf(await api.invoices("odd"), ({ total }) => decimal(total)));
  const before = await revenue();
  expect(before).toBe(await invoiced());
  const final = await post(`/invoices/${(await api.invoices("odd"))[0]?.id}/finalize`);
  expect(JSON.stringify(final)).not.toMatch(/1\.0007|10\.007/);
  await api.send([call("odd", "small", 91)]);
  expect(await revenue()).toBe(await invoiced());
  expect(await revenue()).not.toBe(before);
});

test("more periods than one read holds are each counted once", async () => {
  const names = Array.from({ length: 130 }, (_, index) => `z${index}`);
  await api.send(names.flatMap((name) => ["01", "02"].map((month) => call(name, "large", 1, `${month}-10T00:00:00Z`))));
  expect(await margin("to=2025-03-01&groupBy=month")).toEqual(["2025-01 390 130.091", "2025-02 390 130.091"]);
});

test.each([
  ["groupBy=modle", 'no charge is grouped by "modle". Choose from customer, month, charge, model'],
  ["from=2025-07-01&to=2025-06-01", "from must be before to"],
  ["to=soon", "to"],
])("%s is refused", async (query, cause) => {
  const { status, body } = await api.get(`/margin?${query}`);
  expect([status, body.detail]).toEqual([400, expect.stringContaining(cause)]);
});

test.each([
  ["100", 1.335, 3],
  ["99.9", 0.668, 2.997],
])("a discount of %s%% earns nothing, however the lines round", async (percent, large, small) => {
  const customer = `gifted-${percent}`;
  await subscribe(customer, "pro", { discounts: [{ percent }] });
  await api.send([call(customer, "large", large), call(customer, "small", small)]);
  const rows = await margin(`${JUNE}&groupBy=model&customer=${customer}`);
  expect(rows.map((row: string) => row.split(" ")[1])).toEqual(["0", "0"]);
});
