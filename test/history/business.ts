import { expect } from "vitest";
import type { MeterlineApi } from "../support/api.js";
import { eventually } from "../support/eventually.js";

export const CATALOG = {
  currency: "USD",
  meters: { calls: { event: "call", aggregation: "sum" } },
  plans: {
    pro: { charges: { calls: { groupBy: ["model"], price: { model: "unit", unitAmount: "0.125" } } } },
    prepaid: { billingMode: "prepaid", charges: { calls: { price: { model: "unit", unitAmount: "1" } } } },
  },
  defaultPlan: "pro",
  invoicing: { finalize: "manual" },
};
export const NOW = "2025-03-10T00:00:00Z";
export const ODD = `o'b\\r"i\tén?{x:String}`;
const CUSTOMERS = ["acme", "bolt", ODD];

export const call = (index: number, more = {}) => ({
  id: `e${index}`,
  customer: CUSTOMERS[index % 3],
  type: "call",
  time: new Date(Date.UTC(2025, 0, 1 + (index % 50))).toISOString(),
  quantity: `${index % 7}.000000000000000001`,
  properties: { model: ["small", ODD][index % 2] },
  ...more,
});
export const calls = (from: number, until: number) => Array.from({ length: until - from }, (_, at) => call(from + at));

export async function promoted(api: MeterlineApi, path: string, body: object) {
  const { body: job } = await api.post(path, body);
  await eventually(async () => expect((await api.get(`/replay/${job.jobId}`)).body.status).toBe("promoted"));
  await api.caughtUp();
}

/** Rated events, repeats, refused and unrated records, a wallet's draws and a void. */
export async function trade(api: MeterlineApi) {
  const grant = { id: "gift", amount: "4" };
  expect(await api.post("/customers/acme/grants", grant)).toMatchObject({ status: 201 });
  await api.send([
    ...calls(0, 90),
    ...calls(0, 9),
    "not json",
    call(900, { type: "ping" }),
    call(903, { type: "ping" }),
  ]);
  await promoted(api, "/events/void", { events: [{ id: "e4", customer: "bolt", type: "call" }], reason: "test" });
}

export async function pages(api: MeterlineApi, path: string) {
  const rows = [];
  for (let cursor = ""; ; ) {
    const { status, body } = await api.get(`${path}${path.includes("?") ? "&" : "?"}limit=17${cursor}`);
    expect(status, JSON.stringify(body)).toBe(200);
    rows.push(...body.data);
    if (!body.next) return rows;
    cursor = `&cursor=${body.next}`;
  }
}

/** Everything that the API reads from history, whole. */
export async function readings(api: MeterlineApi) {
  const invoices = await pages(api, "/invoices");
  const { events, balanced, discrepancies } = (await api.get("/reconciliation")).body;
  expect(discrepancies).toEqual([]);
  const explained = [];
  for (const { id } of invoices) explained.push(await pages(api, `/reconciliation/processed-facts?invoice=${id}`));
  const series = "usage/series?meter=calls&from=2025-01-01&to=2025-02-01&bucket=day&groupBy=model";
  return {
    invoices,
    reconciled: { events, balanced },
    explained,
    records: await pages(api, "/events"),
    repeats: await pages(api, "/events?status=duplicate"),
    unrated: await pages(api, "/events?status=unrated&order=newest"),
    facts: [(await api.get("/facts?lane=0&limit=1000")).body, (await api.get("/facts?lane=1&limit=1000")).body],
    wallet: await pages(api, "/customers/acme/wallet/transactions"),
    series: (await api.get(`/customers/${encodeURIComponent(ODD)}/${series}`)).body.series,
  };
}

/** Closes every cycle, and gives what each invoice billed. */
export async function bills(api: MeterlineApi) {
  const billed = [];
  for (const { id } of await pages(api, "/invoices")) {
    const { status, body } = await api.post(`/invoices/${id}/finalize`);
    expect(status, JSON.stringify(body)).toBe(200);
    const lines = body.lines.map(({ kind, group, quantity, amount }) => ({ kind, group, quantity, amount }));
    billed.push({ customer: body.customer, start: body.periodStart, total: body.total, lines });
  }
  return billed;
}
