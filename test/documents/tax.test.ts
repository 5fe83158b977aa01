import fc from "fast-check";
import { expect, test } from "vitest";
import type { LegalInvoice } from "../../domain/invoicing/index.js";
import { decimal, formatMoney, ONE, sumOf } from "../../domain/values/index.js";
import { BUYER, correcting, issuer, line } from "./samples.js";

const taxesOf = ({ taxes }: LegalInvoice) => taxes.map(({ code, base, amount }) => `${code} ${base} ${amount}`);
const { issue, credit } = issuer();

test.each([
  [["0.35", "0.35", "0.35"], { taxes: ["vat-de"] }, "EUR", ["vat-de 1.05 0.20"], "1.25"],
  [["100.00", "-40.00"], { taxes: ["gst", "qst"] }, "CAD", ["gst 60.00 3.00", "qst 60.00 5.99"], "68.99"],
  [["-0.50"], { taxes: ["gst"] }, "CAD", ["gst -0.50 -0.03"], "-0.53"],
  [["1050"], { taxes: ["vat-de"] }, "JPY", ["vat-de 1050 200"], "1250"],
  [["1.234"], { taxes: ["gst"] }, "KWD", ["gst 1.234 0.062"], "1.296"],
  [["10.00"], { taxes: ["vat-de"], taxTreatment: "exempt" as const }, "EUR", [], "10.00"],
  [["10.00"], { taxes: ["vat-de"], taxTreatment: "reverseCharge" as const }, "EUR", [], "10.00"],
])("lines of %j under %j in %s have the taxes %j", (amounts, billing, currency, taxes, totalWithTax) => {
  const invoice = issue(
    amounts.map((amount) => line(amount)),
    billing,
    { currency },
  );
  expect([taxesOf(invoice), invoice.totalWithTax]).toEqual([taxes, totalWithTax]);
});

test("a credit note has the rates, treatment and buyer of its invoice, whatever the customer has now", () => {
  const now = { legalName: "Renamed", taxes: ["vat-21"] };
  const note = credit(issue([line("100.00")]), "10.00", now);
  expect(taxesOf(note)).toEqual(["vat-de -10.00 -1.90"]);
  expect(note).toMatchObject({ totalWithTax: "-11.90", dueAt: null, buyer: { name: BUYER.legalName } });
  const reversed = credit(issue([line("100.00")], { ...BUYER, taxTreatment: "reverseCharge" }), "10.00", now);
  expect(reversed).toMatchObject({ taxes: [], taxGroups: [{ treatment: "reverseCharge", base: "-10.00" }] });
});

test("what takes off an earlier invoice is taxed as that was, and one rate is rounded once", () => {
  const advance = issue([line("500.00")]);
  const lines = [line("1200.00"), line("-500.00", { deducts: advance.id })];
  expect(taxesOf(issue(lines, { taxes: ["vat-21"] }))).toEqual(["vat-21 1200.00 252.00", "vat-de -500.00 -95.00"]);
  const both = issue([line("0.02"), line("0.02", correcting(advance))], { taxes: ["vat-de", "zero"] });
  expect(taxesOf(both)).toEqual(["vat-de 0.04 0.01", "zero 0.02 0.00"]);
});

test("credit notes never reverse more tax than was charged, and in the end reverse all of it", () => {
  const cents = (count: number) => formatMoney((BigInt(count) * ONE) / 100n, "EUR");
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 500 }), { minLength: 1 }), fc.nat(), (parts, seed) => {
      const books = issuer({ name: "Seller" });
      const whole = parts.reduce((a, b) => a + b);
      const late = seed % 2 === 0 ? 0 : seed % whole;
      const lines = [line(cents(whole - late)), line(cents(late), correcting(books.issue([line("1.00")])))];
      const invoice = books.issue(lines, { taxes: ["gst", "qst"] });
      const all = [...invoice.taxes];
      const left = () =>
        invoice.taxes.map(({ code }) => sumOf(all, (tax) => (tax.code === code ? decimal(tax.amount) : 0n)));
      for (const part of parts) {
        const note = books.credit(invoice, cents(part));
        expect(sumOf(note.taxGroups, ({ base }) => decimal(base))).toBe(decimal(note.total));
        all.push(...note.taxes);
        expect(left().filter((amount) => amount < 0n)).toEqual([]);
      }
      expect(left()).toEqual(invoice.taxes.map(() => 0n));
    }),
  );
});
