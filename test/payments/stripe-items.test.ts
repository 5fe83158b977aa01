import { expect, it } from "vitest";
import type { InvoiceLine } from "../../domain/invoicing/index.js";
import { fromStripeAmount, stripeItemsOf, toStripeAmount } from "../../domain/payments/index.js";
import { decimal } from "../../domain/values/index.js";

function itemsOf(currency: string, amounts: string[], tax: string, totalWithTax: string) {
  const lines = amounts.map((amount, index) => ({ description: `Line ${index}`, amount }) as InvoiceLine);
  const taxes = [{ code: "vat", percent: "19", base: "0", amount: tax }];
  return stripeItemsOf({ currency, number: 7, lines, taxes, taxGroups: [], totalWithTax });
}

it.each([
  ["USD", "19.99", 1999],
  ["JPY", "500", 500],
  ["KWD", "1.234", 1234],
  ["ISK", "5", 500],
  ["UGX", "5", 500],
  ["HUF", "10.45", 1045],
  ["TWD", "800.45", 80045],
  ["MGA", "500.00", 500],
])("%s %s is %i in Stripe", (currency, amount, units) => {
  expect(toStripeAmount(decimal(amount), currency)).toBe(units);
  expect(fromStripeAmount(units, currency.toLowerCase())).toBe(decimal(amount));
});

it("leaves out lines of zero, and keeps negative ones", () => {
  expect(itemsOf("USD", ["10.00", "0.00", "-2.00"], "1.52", "9.52")).toEqual([
    { description: "Line 0", amount: 1000 },
    { description: "Line 2", amount: -200 },
    { description: "vat 19%", amount: 152 },
  ]);
});

it.each([249, 250, 5000])("fits %i lines and their tax in 250 items with the same total", (count) => {
  const items = itemsOf("JPY", Array(count).fill("100"), String(count * 19), String(count * 119));
  expect(items).toHaveLength(250);
  expect(items.reduce((sum, { amount }) => sum + amount, 0)).toBe(count * 119);
  expect(items[248]?.description).toBe(count === 249 ? "Line 248" : `${count - 248} further lines of invoice 7`);
});

it("sends one item where Stripe can state only the total, and refuses to round or overflow that", () => {
  expect(itemsOf("MGA", ["10.50", "9.50"], "0", "20.00")).toEqual([{ description: "Invoice 7", amount: 20 }]);
  expect(() => itemsOf("MGA", ["10.50"], "0", "10.50")).toThrow("in steps of 1");
  expect(() => itemsOf("USD", ["9000000000", "1000000000"], "0", "10000000000")).toThrow("at most 12 digits");
});
