import { booksForTest, call, catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { ok, TAXED } from "./journal-fixtures.js";

const PRO = {
  fee: "30",
  minimum: "100",
  charges: {
    calls: { groupBy: ["model"], price: { model: "unit", unitAmount: "0.333" } },
    jobs: { ...PER_UNIT, allowance: "10" },
    support: { price: { model: "flat", amount: "5" } },
  },
};

/** April has a final invoice and a draft, with tax, a discount, a minimum, credit and a correction to March. */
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
  await books.finalize("acme", "03-01");
  await ok(books, "/customers/acme/grants", { id: "gift", amount: "2" });
  await books.send([
    call("acme", "03-09", 900),
    { ...call("acme", "04-02", 10), properties: { model: "large" } },
    call("acme", "04-03", 4, "job"),
    call("=kiwi", "04-04", 17, "job"),
  ]);
  await books.finalize("acme", "04-01");
  return books;
}
