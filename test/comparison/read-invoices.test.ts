import { expect, it } from "vitest";
import { type InvoiceFileOptions, readInvoices } from "../../infra/files/invoices/read-invoices.js";
import { save } from "../files/saved-file.js";

const read = (content: string | Buffer | object, options: InvoiceFileOptions = {}) => {
  const isText = typeof content === "string" || Buffer.isBuffer(content);
  return readInvoices(save(isText ? content : JSON.stringify(content, null, 2)), "old", options);
};
const brief = async (content: string | Buffer | object, options?: InvoiceFileOptions) =>
  (await read(content, options)).map(({ customer, periodStart, total }) => `${customer} ${periodStart} ${total}`);
const seconds = (day: string) => Date.parse(`2026-${day}T00:00:00Z`) / 1000;

it.each<[string, string | Buffer]>([
  ["clean", "customer,period_start,total\nacme,2026-03-01,1234.50\nbolt,2026-03-15,-5\n"],
  ["German", "\ufeffsep=;\r\nCustomer;Period Start;Total\r\nacme;01.03.2026;1.234,50 €\r\nbolt;15.03.2026;-5,00 €\r\n"],
  ["American", 'CUSTOMER,PERIOD_START,TOTAL\nacme,3/1/2026,"$1,234.50 "\nbolt,3/15/2026,($5.00)\n'],
  [
    "a report",
    'Invoices, March\n,,\ntotal,customerId,periodStart,\n"1,234.5",acme,1-Mar-26,\n,,,\n-$5,bolt,"March 15, 2026",\n',
  ],
  ["with a total row", "customer,period_start,total\nacme,2026-03-01,1234.5\nbolt,2026-03-15,5-\nTotal,,$1229.50\n"],
  [
    "UTF-16 with tabs",
    Buffer.from("\ufeffcustomer\tperiod_start\ttotal\nacme\t2026/03/01\t1 234,50\nbolt\t2026/3/15\t-5\n", "utf16le"),
  ],
  [
    "with a void row",
    "customer,period_start,total,status\nacme,2026-03-01,1234.5,paid\nbolt,2026-03-15,-5,\nbolt,2026-03-15,9,Void\n",
  ],
])("reads a CSV that is %s", async (_, content) => {
  expect(await brief(content)).toEqual(["acme 2026-03-01 1234.5", "bolt 2026-03-15 -5"]);
});

it.each(["2026-03", "03/2026", "3.2026", "Mar-26", "March 2026"])("reads %s as a month", async (month) => {
  expect(await brief(`customer,period_start,total\nacme,${month},$ -\n`)).toEqual(["acme 2026-03 0"]);
});

it.each([
  ["repeated", "line,amount,total\nacme,2026-03-01,Fee,30,35\nacme,2026-03-01,Calls,5,35"],
  ["given once", "line,amount,total\nacme,2026-03-01,Fee,30,\nacme,2026-03-01,Calls,5,\nacme,2026-03-01,,,35"],
  ["each line's own", "line,total\nacme,2026-03-01,Fee,30\nacme,2026-03-01,Calls,5"],
  ["left out", "description,amount\nacme,2026-03-01,Fee,30\nacme,2026-03-01,Calls,5"],
])("reads rows of lines whose total is %s", async (_, rest) => {
  const lines = [
    { name: "Fee", amount: "30" },
    { name: "Calls", amount: "5" },
  ];
  expect(await read(`customer,period_start,${rest}`)).toMatchObject([{ total: "35", lines }]);
});

it("counts an invoice's total once, though its lines have no names", async () => {
  const rows = "A-1,acme,2026-03-01,30,35\nA-1,acme,2026-03-01,5,35\nA-2,acme,2026-03-01,35,35";
  expect(await brief(`invoice,customer,period_start,amount,total\n${rows}`)).toEqual(
    Array(2).fill("acme 2026-03-01 35"),
  );
});

it("takes the columns that it is told", async () => {
  const map = new Map(Object.entries({ customer: "Kunde", period_start: "Von", total: "Netto" }));
  expect(await brief("Kunde;Von;Total;Netto\nacme;01.03.2026;119;100\n", { map })).toEqual(["acme 2026-03-01 100"]);
});

it.each([
  ["acme,01/03/2026,5", "ambiguousDate", /"01\/03\/2026" on line 2/],
  ["acme,46082,5", "invalidInvoice", /day number/],
  ["acme,2026-02-30,5", "invalidInvoice", /line 2 is not a date/],
  ['acme,2026-03-01,"1,234"', "ambiguousNumber", /1.234 or 1234/],
  ["acme,2026-03-01,#REF!", "invalidInvoice", /"total" on line 2 is not a number/],
  ["acme,2026-03-01,", "invalidInvoice", /"total" on line 2 is empty/],
  [",2026-03-01,5", "invalidInvoice", /"customer" on line 2 is empty/],
  ["acme,2026-03-01,12,50", "malformedFile", /4 cells/],
  ["1.23457E+11,2026-03-01,5", "malformedFile", /rounded by a spreadsheet/],
  ["", "emptyFile", /no invoice/],
])("refuses the row %s", async (row, code, message) => {
  const refusal = { code, message: expect.stringMatching(message) };
  await expect(read(`customer,period_start,total\n${row}\n`)).rejects.toMatchObject(refusal);
});

it("names a column that is missing, and refuses JSON whose amounts may not be cents", async () => {
  await expect(read("customer,total\nacme,5\n")).rejects.toThrow("no period_start column");
  await expect(read([{ customer: "acme", period_start: "2026-03-01", total: 5 }])).rejects.toThrow("neither");
});

it("gives each line of a Stripe invoice to its own period, before tax", async () => {
  const [march, april] = [
    { start: seconds("03-01"), end: seconds("04-01") },
    { start: seconds("04-01"), end: seconds("05-01") },
  ];
  const head = { object: "invoice", customer: "cus_1", period_start: march.start, period_end: march.end };
  const lines = [
    { description: "Pro", amount: 3570, period: april, taxes: [{ amount: 570, tax_behavior: "inclusive" }] },
    { description: "Calls", amount: 1000, quantity: 20, period: march, discount_amounts: [{ amount: 100 }] },
  ];
  const first = {
    ...head,
    id: "in_1",
    currency: "usd",
    total: 4641,
    total_excluding_tax: 3900,
    lines: { data: lines },
  };
  const yen = { ...head, id: "in_2", customer: { id: "cus_2" }, currency: "jpy", total: 1100, tax: 100 };
  const pages = [
    { object: "list", data: [first, yen] },
    { object: "list", data: [yen, { ...yen, id: "in_3", status: "void" }], has_more: true },
  ];
  const notices: string[] = [];
  const text = pages.map((page) => JSON.stringify(page, null, 1)).join("\n");
  expect(await brief(text, { onNotice: (notice) => notices.push(notice) })).toEqual([
    "cus_1 2026-04-01T00:00:00Z 30",
    "cus_1 2026-03-01T00:00:00Z 9",
    "cus_2 2026-03-01T00:00:00Z 1000",
  ]);
  expect(notices).toEqual([expect.stringContaining("more follow"), expect.stringContaining("void")]);
  await expect(read({ ...first, currency: 5 })).rejects.toThrow(/Invoice "in_1": currency/);
});

it("reads a Lago invoice before tax and after prepaid credit", async () => {
  const period = { from_date: "2026-03-01T00:00:00Z", to_date: "2026-03-31T23:59:59Z" };
  const invoice = {
    lago_id: "1",
    customer: { external_id: "acme" },
    currency: "BHD",
    total_amount_cents: 31_000,
    taxes_amount_cents: 3000,
    credit_notes_amount_cents: 5000,
    prepaid_credit_amount_cents: 2000,
    fees: [
      { ...period, amount_cents: 30_000, item: { type: "subscription", code: "pro", name: "Pro" } },
      { ...period, amount_cents: 5000, units: "10.0", item: { type: "charge", code: "calls", name: "Calls" } },
    ],
  };
  const lines = [
    { code: "fee", amount: "30" },
    { code: "calls", amount: "5", quantity: "10" },
    { code: "credit", amount: "-2" },
  ];
  for (const document of [{ invoice }, { invoices: [invoice], meta: {} }, [invoice]]) {
    expect(await read(document)).toMatchObject([{ customer: "acme", total: "33", lines }]);
  }
});
