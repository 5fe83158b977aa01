import { expect } from "vitest";
import { type MeterlineApi, startMeterlineApi } from "../support/api.js";
import { stackEnv } from "../support/meterline.js";

export const CATALOG = {
  currency: "USD",
  meters: {
    calls: { event: "call", aggregation: "sum" },
    peak: { event: "call", aggregation: "max" },
    bytes: { event: "upload", aggregation: "sum" },
  },
  plans: {
    pro: {
      fee: "5",
      charges: {
        calls: { allowance: 2, price: { model: "unit", unitAmount: "1.005" } },
        peak: { price: { model: "unit", unitAmount: "2" } },
        bytes: { price: { model: "unit", unitAmount: "0.1" } },
      },
    },
    yen: { currency: "JPY", charges: { calls: { price: { model: "unit", unitAmount: "10.5" } } } },
  },
  defaultPlan: "pro",
  invoicing: { finalize: "manual" },
};

export function call(id: string, quantity: number, more: object = {}) {
  return { id, customer: "acme", type: "call", time: "2025-01-10T00:00:00Z", quantity, ...more };
}

export async function finalize(meterline: MeterlineApi, customer: string, periodStart: string) {
  const invoice = (await meterline.invoices(customer)).find((draft) => draft.periodStart === periodStart);
  const { body } = await meterline.post(`/invoices/${invoice?.id}/finalize`);
  await meterline.caughtUp();
  return body;
}

export async function promoted(meterline: MeterlineApi, path: string, request: object) {
  const { body } = await meterline.post(path, request);
  expect(body).toHaveProperty("jobId");
  const status = async () => (await meterline.get(`/replay/${body.jobId}`)).body;
  await expect.poll(status, { timeout: 20_000, interval: 100 }).toMatchObject({ status: "promoted" });
  await meterline.caughtUp();
  return status();
}

/** January is final, with a wallet, a repeat, an unrated and a rejected record. A late event is billed in February. */
export async function startWithBooks(more: Record<string, string> = {}) {
  const env = stackEnv(more);
  const meterline = await startMeterlineApi({ env, catalog: CATALOG });
  await meterline.post("/customers/acme/grants", { id: "gift", amount: "10", start: "2025-01-01T00:00:00Z" });
  await meterline.send([
    call("e1", 1),
    call("e2", 7, { properties: { region: "eu" } }),
    call("e3", 3),
    call("e3", 3),
    call("u1", 40, { type: "upload" }),
    call("x1", 1, { type: "unknown" }),
    call("b1", 4, { customer: "bolt" }),
    "not json",
  ]);
  const january = await finalize(meterline, "acme", "2025-01-01T00:00:00Z");
  await meterline.send([call("late", 2), call("f1", 6, { time: "2025-02-03T00:00:00Z" })]);
  return { ...meterline, env, january };
}
