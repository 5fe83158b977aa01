import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { readCatalog } from "../../domain/catalog/index.js";
import { type Books, call, catalogOf, JANUARY, PER_UNIT, startBooks } from "../invoicing/invoicing-fixtures.js";
import { runCli } from "../support/cli.js";
import { ADMIN_KEY, stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";
import { readPdf } from "./read-pdf.js";
import { BUYER, logoOf, SELLER, TAXES } from "./samples.js";

const TIERS = [
  { upTo: 100, unitAmount: "1" },
  { upTo: null, unitAmount: "0.48" },
];
const charges = {
  calls: { displayName: "API calls", price: { model: "graduated", tiers: TIERS } },
  jobs: { price: { model: "unit", unitAmount: "3", per: 1_000_000 } },
};
const plans = {
  pro: { displayName: "Professional", charges },
  renamed: { displayName: "Other", charges: { ...charges, calls: { ...charges.calls, displayName: "Requests" } } },
  plain: { charges: { calls: PER_UNIT } },
};
const catalog = (more: object = {}) =>
  catalogOf(plans, { currency: "EUR", seller: SELLER, taxes: TAXES, invoicing: { dueIn: "P14D" }, ...more });

test.each([
  [{ taxes: { vat: { percent: "19%" } } }, /taxes.vat.percent/],
  [{ taxes: { vat: { percent: 119 } } }, /at most 100/],
  [{ invoicing: { dueIn: "30 days" } }, /invoicing.dueIn: must be an ISO 8601/],
  [{ invoicing: { dueIn: "-P1D" } }, /invoicing.dueIn/],
  [{ seller: { name: "A", address: { country: "UK" } } }, /seller.address.country: must be an ISO 3166-1/],
  [{ seller: { name: "A", logo: "https://example.com/logo.png" } }, /seller.logo: must be a PNG/],
  [{ seller: { name: "A", logo: SELLER.logo.slice(0, -40) } }, /cut short or damaged/],
])("a catalog with fault %# is refused", (more, message) => {
  expect(() => readCatalog(JSON.stringify(catalog(more)))).toThrow(message);
});

describeOnStack("legal invoices", () => {
  const env = stackEnv();
  let books: Books;
  beforeAll(async () => {
    books = await startBooks({ env, catalog: catalog(), now: "2026-04-10T00:00:00Z" });
  });
  afterAll(() => books.stop());

  async function customer(id: string, billing: object, subscription: object = {}) {
    expect((await books.put(`/customers/${id}`, { billing })).status).toBe(200);
    await books.post(`/customers/${id}/subscriptions`, { plan: "plain", start: JANUARY, ...subscription });
  }
  async function download(id: string, format: string) {
    const headers = { authorization: `Bearer ${ADMIN_KEY}` };
    return Buffer.from(await (await fetch(`${books.url}/invoices/${id}/${format}`, { headers })).arrayBuffer());
  }

  test("PUT keeps billing unless it names it, and refuses a tax that the catalog lacks", async () => {
    const put = async (body: object) => (await books.put("/customers/kept", body)).body;
    await put({ name: "Kept", billing: BUYER });
    const read = await put({ metadata: { a: 1 } });
    expect(read).toMatchObject({ name: null, billing: BUYER });
    expect(await put(read)).toEqual(read);
    expect(await put({ billing: { taxes: ["vat-xx"] } })).toMatchObject({
      status: 400,
      detail: expect.stringMatching(/no tax vat-xx/),
    });
    expect(await put({ billing: { taxes: ["gst", "gst"] } })).toMatchObject({ status: 400 });
    expect((await put({ billing: null })).billing).toEqual({});
  });

  test("a final invoice and its documents stay as they were issued, and its adjustment has its rate", async () => {
    const subscription = { plan: "pro", start: "2026-01-01", timezone: "Asia/Tokyo", markupPercent: 10 };
    await customer("acme", { ...BUYER, legalName: "=株式会社" }, subscription);
    await books.send([call("acme", "01-10", 225), call("acme", "01-10", 2_000_000, "job")]);
    const taxes = [{ code: "vat-de", percent: "19", base: "182.60", amount: "34.69" }];
    const draft = await books.invoice("acme", "01-31");
    expect(draft).toMatchObject({ issuedAt: null, dueAt: null, seller: { name: SELLER.name } });
    const { id } = (await books.invoices("acme"))[0] as { id: string };
    expect((await books.get(`/invoices/${id}`)).body).toMatchObject({ status: "draft", taxes });
    expect((await books.get(`/invoices/${id}/ubl`)).body).toMatchObject({ status: 409, code: "incompleteInvoice" });
    expect(readPdf(await download(id, "pdf"))).toMatchObject({
      text: expect.stringContaining("Draft invoice"),
      facturX: undefined,
    });

    const { body: final } = await books.post(`/invoices/${id}/finalize`);
    expect(final).toMatchObject({ total: "182.60", taxes, totalWithTax: "217.29", issuedAt: final.finalizedAt });
    expect(Date.parse(final.dueAt) - Date.parse(final.issuedAt)).toBe(14 * 86_400_000);
    const [pdf, ubl] = [await download(id, "pdf"), await download(id, "ubl")];
    const { text, facturX } = readPdf(pdf);
    expect(text).toContain("Period 2026-01-01 to 2026-01-31 (Asia/Tokyo) Plan Professional");
    expect(text).toContain("API calls 225 By tier 176.00 Up to 100 100 1.10 each Over 100 125 0.528 each");
    expect(text).toContain("jobs 2,000,000 3.30 per million 6.60");
    expect(facturX).toContain("<ram:GrandTotalAmount>217.29<");

    const seller = { name: "Moved", taxId: "DE1", address: { country: "AT" }, logo: logoOf(60, 60) };
    await books.apply(catalog({ seller, taxes: { ...TAXES, "vat-de": { percent: "16" } } }));
    onTestFinished(async () => void (await books.apply(catalog())));
    await books.put("/customers/acme", { billing: { ...BUYER, legalName: "Renamed" } });
    await books.send([call("acme", "01-11", 100), call("acme", "02-11", 10)]);
    expect((await books.get(`/invoices/${id}`)).body).toEqual(final);
    expect(await books.finalize("acme", "01-31")).toMatchObject({
      seller: { name: "Moved" },
      buyer: { name: "Renamed" },
      taxes: [
        { percent: "16", base: "11.00", amount: "1.76" },
        { percent: "19", base: "52.80", amount: "10.03" },
      ],
    });

    // Another process, which renders in a thread, gives the same bytes.
    const folder = mkdtempSync(join(tmpdir(), "meterline-pdf-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, "invoice.pdf");
    expect(await runCli(["invoice", "pdf", id, "--output", file], { env })).toMatchObject({ code: 0 });
    expect([readFileSync(file).equals(pdf), (await download(id, "pdf")).equals(pdf)]).toEqual([true, true]);
    const remote = (...args: string[]) => runCli(["invoice", ...args, "--url", books.url, "--key", ADMIN_KEY]);
    const [fetched, exported] = await Promise.all([remote("ubl", id), remote("export", "--customer", "acme")]);
    expect(fetched.stdout).toBe(ubl.toString());
    const rows = parse(exported.stdout, { columns: true });
    expect(rows[0]).toMatchObject({ buyerName: "'=株式会社", invoiceTax: "34.69", invoiceTotalWithTax: "217.29" });
    expect(rows.at(-1)).toMatchObject({ kind: "adjustment", taxCodes: "vat-de", taxPercents: "19" });
  });

  test("a display name splits no cycle", async () => {
    await customer("mover", {}, { plan: "pro" });
    await books.post("/customers/mover/subscriptions", { plan: "renamed", start: "2026-01-16" });
    await books.send([call("mover", "01-10", 100), call("mover", "01-20", 100)]);
    expect((await books.invoice("mover", "01-01")).lines).toMatchObject([{ description: "calls", amount: "148.00" }]);
  });

  test("an invoice that lacks what EN 16931 requires has a PDF, and its UBL says what is missing", async () => {
    await customer("bare", { taxTreatment: "reverseCharge" });
    const { id } = await books.finalize("bare", "01-01");
    expect(readPdf(await download(id, "pdf"))).toMatchObject({
      text: expect.stringContaining("No charges"),
      facturX: undefined,
    });
    expect((await books.get(`/invoices/${id}/ubl`)).body.detail).toMatch(/billing.address.country.*billing.taxId/);
    expect((await books.get("/invoices/none/pdf")).status).toBe(404);
  });

  test("a dated rate is for the cycles that end after its date, and a dropped tax keeps its last rate", async () => {
    await customer("dated", { taxes: ["gst"] });
    await books.send([call("dated", "03-10", 100), call("dated", "04-05", 100)]);
    await books.put("/catalog?effective=2026-04-20", catalog({ taxes: { gst: { percent: "7" } } }));
    books.setTime("2026-04-25T00:00:00Z");
    expect(await books.finalize("dated", "03-01")).toMatchObject({ totalWithTax: "105.00" });
    expect(await books.invoice("dated", "04-01")).toMatchObject({ totalWithTax: "107.00" });
    await books.apply(catalog({ taxes: {} }));
    expect(await books.invoice("dated", "04-01")).toMatchObject({ totalWithTax: "107.00" });
  });
});
