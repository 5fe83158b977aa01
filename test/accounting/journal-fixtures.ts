import { expect } from "vitest";
import type { JournalEntry } from "../../domain/accounting/index.js";
import { decimal, formatDecimal, grouped, sumOf } from "../../domain/values/index.js";
import type { MeterlineApi } from "../support/api.js";

type Api = Pick<MeterlineApi, "get" | "post">;

export const TAXED = {
  seller: { name: "Northwind GmbH", address: { line1: "Weg 1", city: "Berlin", postalCode: "10115", country: "DE" } },
  taxes: { vat: { name: "VAT", percent: "19" } },
  invoicing: { finalize: "manual" },
};

const netOf = (entries: readonly JournalEntry[]) =>
  sumOf(entries, ({ debit, credit }) => decimal(debit) - decimal(credit));

/** These months of 2026. Every set of entries with one date, customer, invoice and cause must balance. */
export async function journalOf(api: Api & { customer?: string }, ...months: string[]): Promise<JournalEntry[]> {
  const all: JournalEntry[] = [];
  for (const month of months) {
    const { status, body } = await api.get(
      `/journal?month=2026-${month}${api.customer ? `&customer=${api.customer}` : ""}`,
    );
    expect(status, JSON.stringify(body)).toBe(200);
    expect(body.entries.filter(({ date }) => !date.startsWith(`2026-${month}`))).toEqual([]);
    await expectReportAgrees(api, `2026-${month}`);
    all.push(...body.entries);
  }
  const sets = grouped(all, (entry) => [entry.date, entry.customer, entry.invoice, entry.cause, entry.currency].join());
  expect([...sets.values()].filter((set) => netOf(set) !== 0n)).toEqual([]);
  return all;
}

/** With figures that are no older than the call. */
export async function revenueOf(api: Api, first: string, last = first) {
  for (let refresh = true; ; refresh = false) {
    const { status, body } = await api.get(`/revenue?first=${first}&last=${last}&refresh=${refresh}`);
    expect(status, JSON.stringify(body)).toBe(200);
    if (body.progress === null) return body.months;
  }
}

/** Every story of the journal also holds the finance report to it. */
async function expectReportAgrees(api: Api, month: string) {
  const entries: JournalEntry[] = (await api.get(`/journal?month=${month}`)).body.entries;
  const [{ currencies }] = await revenueOf(api, month);
  const reported = (amountOf) =>
    Object.fromEntries(
      currencies.map((each) => [each.currency, formatDecimal(amountOf(each))]).filter(([, net]) => net !== "0"),
    );
  const booked = (name) =>
    netBy(
      entries.filter(({ account }) => account === name),
      ({ currency }) => currency,
      -1n,
    );
  expect(reported(({ revenue }) => decimal(revenue))).toEqual(booked("revenue"));
  expect(reported(({ deferred }) => decimal(deferred.added) - decimal(deferred.released))).toEqual(booked("deferred"));
}

function netBy(entries: readonly JournalEntry[], keyOf: (entry: JournalEntry) => string, sign: bigint) {
  const nets = [...grouped(entries, keyOf)].map(([key, own]) => [key, formatDecimal(sign * netOf(own))]);
  return Object.fromEntries(nets.filter(([, net]) => net !== "0"));
}

/** Debits less credits, of the accounts that are not at zero. */
export function balances(entries: readonly JournalEntry[], customer?: string) {
  const own = entries.filter((entry) => entry.customer === (customer ?? entry.customer));
  return netBy(own, ({ account }) => account, 1n);
}

/** Credits less debits, by month and day. */
export function creditsByDay(entries: readonly JournalEntry[], account: string, customer?: string) {
  const own = entries.filter((entry) => entry.account === account && entry.customer === (customer ?? entry.customer));
  return netBy(own, ({ date }) => date.slice(5), -1n);
}

export async function ok(api: Api, path: string, body?: object) {
  const answer = await api.post(path, body);
  expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
  return answer.body;
}
