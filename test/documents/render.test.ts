import { expect, test } from "vitest";
import { render } from "../../infra/documents/render.js";
import type { DocumentSource } from "../../infra/documents/source.js";
import { readPdf } from "./read-pdf.js";
import { BUYER, HOSTILE, issuer, line, longSample, samples } from "./samples.js";

const all = samples();
const pdf = async (source: DocumentSource) => readPdf(await render({ format: "pdf", source }));
const ubl = async (source: DocumentSource) => (await render({ format: "ubl", source })).toString();

test.each<[keyof typeof all, string[]]>([
  [
    "standard",
    [
      "Issue date 2026-02-02 Due date 2026-03-04 Period 2026-01-01 to 2026-01-31 (Europe/Berlin)",
      "Input tokens (model: large) 12,345,678 3.00 per million 37.04",
      "2,350 used, 100 included Up to 1,000 1,000 1.00 each Over 1,000, up to 5,000 1,250 0.50 each",
      "Up to 1,000 1.00 per 100 Over 1,000, up to 5,000 2,000 0.50 per 100 Over 5,000 0.25 per 100 + 10.00 flat",
      "support (2026-01-15 12:30 to 2026-01-31) 20.00 flat 10.65",
      "Subtotal 1,676.89 VAT 19% on 1,676.89 318.61 Total (EUR) 1,995.50",
    ],
  ],
  ["creditNote", ["Credit note 3", "Corrects Invoice 1 of 2026-02-02", "Total (EUR) -119.00"]],
  ["mixed", ["Adjustment for 2026-01-01 to 2026-01-31 (invoice 1) -30.35 VAT 19%"]],
  ["reverseCharge", ["Reverse charge", "FR32123456789", "Total (EUR) 100.00"]],
  ["exempt", ["Exempt from tax: § 4 Nr. 21 UStG"]],
  ["yen", ["Ελληνική Εταιρεία", "ООО «Ромашка»", "株式会社さくら", "臺灣範例", "주식회사 한빛", "Total (JPY) 10,279"]],
  ["dinar", ["Total (KWD) 1.468"]],
  ["hostile", [`Purchase order ${HOSTILE}`, "9,876,543,210,987.00"]],
  ["tree", ["Acme North Fee 20.00 Section total 20.00 south Fee 5.00"]],
])("the PDF of the %s sample says what it should", async (name, expected) => {
  const { text } = await pdf(all[name]);
  for (const each of expected) expect(text).toContain(each);
});

test("every page has the column heads and its number, and no line is lost at a break", async () => {
  const { pages, text } = await pdf(longSample(300));
  expect(text.match(/project: p\d+/g)).toEqual(Array.from({ length: 300 }, (_, index) => `project: p${index}`));
  expect(pages.length).toBeGreaterThan(5);
  for (const [index, page] of pages.entries()) {
    if (page.includes("project")) expect(page).toContain("Description Quantity Price Amount (EUR)");
    expect(page).toContain(`Page ${index + 1} of ${pages.length}`);
  }
});

test("a line that is longer than a page runs on", async () => {
  const { issue, sourceOf } = issuer();
  const { pages, text } = await pdf(sourceOf(issue([line("1.00", { description: "word ".repeat(1500) })], BUYER)));
  expect([pages.length > 2, text.match(/word/g)?.length]).toEqual([true, 1500]);
});

test("users' text is escaped in both XML forms, and what XML cannot hold is replaced", async () => {
  for (const xml of [await ubl(all.hostile), (await pdf(all.hostile)).facturX]) {
    expect(xml).toContain(">&lt;b&gt;&amp;amp; &quot;R&amp;D&quot; ]]&gt; (x) \\ $&amp; =1+1<");
    expect(xml).toContain(">a\ufffd\ufffd\u202eb 😀 W");
  }
});

test("a credit note is positive in UBL, and names its invoice", async () => {
  expect((await ubl(all.creditNote)).replace(/>\s+</g, "><")).toMatch(
    /<CreditNote .*>381<.*<cac:InvoiceDocumentReference><cbc:ID>1<.*<cbc:PayableAmount currencyID="EUR">119.00</s,
  );
});

test("an invoice that was paid ahead asks for nothing", async () => {
  const { text, facturX } = await pdf(all.prepaid);
  expect([text.includes("59.50 EUR has been paid"), text.includes("Please pay")]).toEqual([true, false]);
  expect(facturX).toMatch(/TotalPrepaidAmount>59\.50<.*DuePayableAmount>0\.00</s);
  expect(await ubl(all.prepaid)).toMatch(
    /PrepaidAmount currencyID="EUR">59\.50<.*PayableAmount currencyID="EUR">0\.00</s,
  );
});

test("amounts with three decimals claim no conformance to EN 16931", async () => {
  expect((await pdf(all.dinar)).facturX).toBeUndefined();
  expect(await ubl(all.dinar)).not.toContain("en16931");
});
