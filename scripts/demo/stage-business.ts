import type { LegalInvoice } from "../../domain/invoicing/index.js";
import { decimal, formatMoney, type JsonObject } from "../../domain/values/index.js";
import { type DemoCatalog, withContracts, withNewPrices } from "./demo-catalog.js";
import type { DemoClient } from "./demo-client.js";
import { monthStartMs } from "./demo-clock.js";
import { usageBetween } from "./demo-usage.js";
import type { Example } from "./read-example.js";

const HOUR_MS = 3_600_000;
const FIRST_MONTH = -3;

/** Where the server's clock stands before the business begins. */
export const STAGED_FROM_MS = monthStartMs(FIRST_MONTH) - HOUR_MS;

const NAMES = {
  acme: "Acme",
  "birchwood-legal": "Birchwood Legal",
  "cobalt-games": "Cobalt Games",
  "dunmore-health": "Dunmore Health",
  "elm-studio": "Elm Studio",
  "fjord-group": "Fjord Group",
  "fjord-labs": "Fjord Labs",
  "fjord-retail": "Fjord Retail",
};

const iso = (timeMs: number): string => new Date(timeMs).toISOString();

/** Lives through the last months, so that every page of the console has something to show. `travel` moves the clock. */
export async function stageBusiness(
  client: DemoClient,
  example: Example,
  webhook: JsonObject,
  travel: (timeMs: number) => Promise<void>,
): Promise<void> {
  const catalog = withContracts((await client.call<{ catalog: DemoCatalog }>("GET", "/catalog")).catalog, webhook);
  await client.call("PUT", "/catalog", catalog);
  await signCustomers(client);
  for (let month = FIRST_MONTH; month <= 0; month++) {
    const [fromMs, toMs] = [monthStartMs(month), Math.min(monthStartMs(month + 1), Date.now())];
    await travel(month === 0 ? Infinity : toMs + HOUR_MS);
    await client.send([...usageBetween(example, fromMs, toMs), ...seatChanges(month, toMs)]);
    await client.caughtUp();
    if (month < 0) await invoiceAndCollect(client, month);
  }
  await client.call("POST", "/journal/close", { month: iso(monthStartMs(FIRST_MONTH)).slice(0, 7) });
  await compareLastMonth(client);
  const { version } = await client.call<{ version: number }>("PUT", "/catalog", withNewPrices(catalog));
  const [from, reason] = [iso(monthStartMs(-1)), "What if the new prices had applied?"];
  await client.call("POST", "/replay", { from, catalogVersion: version, dryRun: true, reason });
}

async function signCustomers(client: DemoClient): Promise<void> {
  const start = iso(monthStartMs(FIRST_MONTH));
  const subscribe = (customer: string, plan: string, more = {}): Promise<unknown> =>
    client.call("POST", `/customers/${customer}/subscriptions`, { plan, start, ...more });
  for (const [id, name] of Object.entries(NAMES)) {
    await client.call("PUT", `/customers/${id}`, { name, billing: { legalName: name, taxes: ["sales"] } });
  }
  await subscribe("acme", "team", { overrides: { charges: { output_tokens: { allowance: "1000000" } } } });
  await subscribe("birchwood-legal", "team");
  await client.call("POST", "/customers/cobalt-games/grants", { id: "welcome", amount: "50", start });
  await subscribe("dunmore-health", "pay_as_you_go", { discounts: [{ percent: 10 }] });
  const term = { start, end: iso(monthStartMs(FIRST_MONTH + 12)) };
  await client.call("POST", "/customers/dunmore-health/commitments", {
    id: "annual",
    type: "prepaid",
    amount: "6000",
    ...term,
  });
  await subscribe("elm-studio", "business");
  await subscribe("fjord-group", "business");
  for (const member of ["fjord-labs", "fjord-retail"] as const) {
    await client.call("PUT", `/customers/${member}`, { name: NAMES[member], parent: "fjord-group" });
    await subscribe(member, "pay_as_you_go");
  }
}

function seatChanges(month: number, untilMs: number): object[] {
  const atMs = monthStartMs(month) + (month === FIRST_MONTH ? 0 : 9 * 24 * HOUR_MS);
  const seats = { "elm-studio": 14 + month, "fjord-group": 42 + 6 * month };
  return Object.entries(atMs < untilMs ? seats : {}).map(([customer, quantity]) => {
    return { id: `seats${month}`, customer, type: "seats.changed", time: iso(atMs), quantity };
  });
}

async function invoicesOf(client: DemoClient): Promise<(LegalInvoice & { paymentStatus: string })[]> {
  const { data } = await client.call<{ data: (LegalInvoice & { paymentStatus: string })[] }>("GET", "/invoices");
  return data.filter(({ periodStart }) => Date.parse(periodStart) >= STAGED_FROM_MS);
}

/** At the end of a month. Elm Studio stops paying after its first, Acme once pays half, and a held draft is left. */
async function invoiceAndCollect(client: DemoClient, month: number): Promise<void> {
  const [startMs, endMs] = [monthStartMs(month), monthStartMs(month + 1)];
  const due = (await invoicesOf(client)).filter(({ kind, periodStart, held }) => {
    const fromMs = Date.parse(periodStart);
    return (
      !held &&
      (kind === "advance" ? fromMs === endMs || (month === FIRST_MONTH && fromMs === startMs) : fromMs === startMs)
    );
  });
  await Promise.all(
    due.map(async ({ id, customer }) => {
      const { totalWithTax, currency } = await client.call<LegalInvoice>("POST", `/invoices/${id}/finalize`, {});
      const paid = decimal(totalWithTax) / (customer === "acme" && month === FIRST_MONTH ? 2n : 1n);
      if (paid <= 0n || (customer === "elm-studio" && month > FIRST_MONTH)) return;
      await client.call("POST", `/invoices/${id}/payments`, { id: "transfer", amount: formatMoney(paid, currency) });
    }),
  );
}

/** The old system overcharged Acme, lacks Cobalt Games, and still bills a customer who left. */
async function compareLastMonth(client: DemoClient): Promise<void> {
  const month = iso(monthStartMs(-1)).slice(0, 7);
  const rows = (await invoicesOf(client))
    .filter(({ periodStart, customer }) => periodStart.startsWith(month) && customer !== "cobalt-games")
    .map(({ customer, total, currency }) => [
      customer,
      formatMoney(decimal(total) + decimal(customer === "acme" ? "15" : "0"), currency),
    ]);
  const csv = [...rows, ["garnet-travel", "100.00"]].map(([customer, total]) => `${customer},${month},${total},USD\n`);
  await client.call(
    "POST",
    `/shadow-bills?name=old-system-${month}.csv`,
    `customer,period_start,total,currency\n${csv.join("")}`,
  );
}
