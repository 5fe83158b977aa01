import { booksForTest, call, catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { ok, TAXED } from "./journal-fixtures.js";

const PRO = {
  fee: "30",
  feeTiming: "advance",
  minimum: "100",
  charges: {
    calls: { groupBy: ["model"], price: { model: "unit", unitAmount: "0.333" } },
    jobs: { ...PER_UNIT, allowance: "10" },
    support: { price: { model: "flat", amount: "5" } },
  },
};

/** April has final invoices of several kinds and a draft, with tax, a discount, a minimum, credit and corrections. */
export async function focusStory() {
  const subscriptions = [
    { customer: "acme", plan: "pro", start: "2026-03-01", discounts: [{ percent: 10 }] },
    { customer: "=kiwi", plan: "pro", start: "2026-04-01", timezone: "Pacific/Auckland" },
  ];
  const books = await booksForTest({
    catalog: catalogOf({ pro: PRO }, { ...TAXED, subscriptions }),
    now: "2026-05-02",
  });
  await books.put("/customers/acme", { billing: { legalName: 'Acme, "the" Ltd', taxes: ["vat"] } });
  async function finalizeCycle(month: string): Promise<string> {
    await books.invoice("acme", `${month}-01`);
    const cycles = (await books.invoices("acme")).filter(({ kind }) => kind === "cycle");
    const cycle = cycles.find(({ periodStart }) => periodStart.startsWith(`2026-${month}`));
    return (await ok(books, `/invoices/${cycle?.id}/finalize`)).id;
  }
  await finalizeCycle("03");
  const term = { start: "2026-04-01", end: "2026-05-01" };
  await ok(books, "/customers/acme/commitments", { id: "april", type: "prepaid", amount: "3", ...term });
  const charge = { id: "setup", amount: "9", description: "Setup", time: "2026-04-09", invoice: "now" };
  await ok(books, "/customers/acme/charges", charge);
  await ok(books, "/customers/acme/grants", { id: "gift", amount: "2" });
  await books.send([
    call("acme", "03-09", 900),
    { ...call("acme", "04-02", 10), properties: { model: "large" } },
    call("acme", "04-03", 4, "job"),
    call("=kiwi", "04-04", 17, "job"),
  ]);
  await ok(books, `/invoices/${await finalizeCycle("04")}/credit-notes`, { id: "n", amount: "5", reason: "Outage" });
  return books;
}
