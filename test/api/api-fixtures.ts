import { afterAll, beforeAll } from "vitest";
import { type MeterlineApi, startMeterlineApi } from "../support/api.js";
import { type MeterlineOptions, RATING, stackEnv } from "../support/meterline.js";

export const CATALOG = {
  currency: "USD",
  meters: { tokens: { event: "call", aggregation: "sum", value: "value" } },
  plans: {
    basic: { charges: { tokens: { allowance: 10, price: { model: "unit", unitAmount: "0.5" } } } },
    pro: { fee: "20", charges: { tokens: { groupBy: ["model"], price: { model: "unit", unitAmount: "0.1" } } } },
  },
  defaultPlan: "basic",
};

export function call(customer: string, id: string, value: unknown = 1, more: object = {}) {
  return { id, customer, type: "call", time: "2026-01-10T00:00:00Z", properties: { value }, ...more };
}

/** One environment for the suite. The object is filled in before its first test. */
export function suiteApi(options: MeterlineOptions = {}): MeterlineApi {
  const api = {} as MeterlineApi;
  beforeAll(async () => {
    Object.assign(api, await startMeterlineApi({ env: stackEnv(), catalog: CATALOG, roles: RATING, ...options }));
  });
  afterAll(() => api.stop());
  return api;
}

/** Every item of a list, following its cursors. */
export async function listAll(api: Pick<MeterlineApi, "get">, path: string, limit = 1000) {
  const items = [];
  let cursor = "";
  do {
    const { status, body } = await api.get(`${path}${path.includes("?") ? "&" : "?"}limit=${limit}${cursor}`);
    if (status !== 200) throw new Error(`${path} answered ${status}: ${body.detail}`);
    items.push(...body.data);
    cursor = body.next === null ? "" : `&cursor=${body.next}`;
  } while (cursor !== "");
  return items;
}
