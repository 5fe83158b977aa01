import { randomUUID } from "node:crypto";
import { expect, vi } from "vitest";
import type { Invoice } from "../../domain/invoicing/index.js";
import { catchUpInvoicing } from "../../services/invoicer/index.js";
import { startBooks } from "../invoicing/invoicing-fixtures.js";
import { type MeterlineOptions, RATING } from "../support/meterline.js";

export function textOf({ kind, periodStart, total, lines }: Invoice) {
  const shown = lines.map((line) => `${line.kind} ${line.amount}${line.customer ? ` (${line.customer})` : ""}`);
  return `${kind} ${periodStart.slice(0, 10)} ${total}: ${shown.join(", ")}`;
}

/** Meterline on the shared servers, used through its API. A day is a month and day of 2026, or a whole date. */
export async function startContracts(options: MeterlineOptions) {
  const books = await startBooks({ roles: [...RATING, "replay"], ...options });
  const dateOf = (day: string) => (day.length === 5 ? `2026-${day}` : day);
  async function ok(method: string, path: string, body?: unknown) {
    const answer = await books.call(method, path, body);
    expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
    const job = answer.body.replayJobId ?? answer.body.jobId;
    const isPromoted = async () => expect((await books.get(`/replay/${job}`)).body.status).toBe("promoted");
    if (job) await vi.waitFor(isPromoted, { timeout: 20_000 });
    return answer.body;
  }
  async function settle() {
    await books.caughtUp();
    await catchUpInvoicing(books.runtime);
  }
  async function invoicesOf(customer: string): Promise<Invoice[]> {
    await settle();
    return (await ok("GET", `/invoices?customer=${customer}&limit=1000`)).data;
  }
  return {
    ...books,
    ok,
    settle,
    invoicesOf,
    on: (day: string) => books.setTime(`${dateOf(day)}T18:00:00Z`),
    texts: async (customer: string) => (await invoicesOf(customer)).map(textOf),
    subscribe: async (customer: string, plan: string, more: object = {}): Promise<string> =>
      (await ok("POST", `/customers/${customer}/subscriptions`, { plan, start: "2026-01-01", ...more })).id,
    commit: (customer: string, id: string, type: string, amount: number, from: string, to: string, more: object = {}) =>
      ok("POST", `/customers/${customer}/commitments`, {
        id,
        type,
        amount,
        start: dateOf(from),
        end: dateOf(to),
        ...more,
      }),
    commitments: async (customer: string) => (await ok("GET", `/customers/${customer}/commitments`)).data,
    async use(customer: string, day: string, quantity: number | string, type = "call", properties?: object) {
      const event = { id: randomUUID(), customer, type, time: `${dateOf(day)}T12:00:00Z`, quantity, properties };
      await books.send([event]);
      return event;
    },
    /** What reconciliation finds, once all is settled. */
    async discrepancies(query = ""): Promise<string[]> {
      await settle();
      await books.caughtUp();
      const { discrepancies, complete, leftOut } = await ok("GET", `/reconciliation${query}`);
      expect([complete, leftOut.periods]).toEqual([true, []]);
      return discrepancies.map(({ code, customer, message }) => `${code} ${customer}: ${message}`);
    },
    /** Finalizes each draft whose date has come, in order. */
    async closeAll(customer: string) {
      for (const { id, status } of await invoicesOf(customer)) {
        if (status === "draft") expect([200, 409]).toContain((await books.post(`/invoices/${id}/finalize`)).status);
      }
      return (await invoicesOf(customer)).filter(({ status }) => status === "final");
    },
  };
}

export type Contracts = Awaited<ReturnType<typeof startContracts>>;
