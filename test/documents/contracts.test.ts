import { afterAll, beforeAll, expect, test } from "vitest";
import type { LegalInvoice } from "../../domain/invoicing/index.js";
import { render } from "../../infra/documents/render.js";
import { readDocumentSource } from "../../store/invoicing/index.js";
import { type Contracts, startContracts } from "../contracts/contract-fixtures.js";
import { catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { readPdf } from "./read-pdf.js";
import { BUYER, SELLER, TAXES } from "./samples.js";

const plans = {
  metered: { charges: { calls: { ...PER_UNIT, displayName: "API calls" } } },
  team: { fee: 30, feeTiming: "advance" },
  fixed: { fee: 31 },
  support: { fee: 10, displayName: "Gold support" },
};

describeOnStack("the tax and documents of contracts", () => {
  let books: Contracts;
  beforeAll(async () => {
    const catalog = catalogOf(plans, { seller: SELLER, taxes: TAXES, invoicing: { finalize: "manual" } });
    books = await startContracts({ catalog, now: "2026-04-10T00:00:00Z" });
  });
  afterAll(() => books.stop());

  const taxAt = (id: string, tax: string) =>
    books.ok("PUT", `/customers/${id}`, { billing: { ...BUYER, taxes: [tax] } });
  const finalize = (id: string | undefined): Promise<LegalInvoice> => books.ok("POST", `/invoices/${id}/finalize`);
  const taxesOf = ({ taxes }: LegalInvoice) =>
    taxes.map(({ percent, base, amount }) => `${percent}% ${base} ${amount}`);
  async function pdfOf(id: string | undefined) {
    return readPdf(await render({ format: "pdf", source: await readDocumentSource(books.runtime, id as string) }));
  }

  test("partial credit notes reverse exactly the tax of a one-off, at its rate", async () => {
    await taxAt("once", "vat-de");
    await books.subscribe("once", "metered", { timezone: "Asia/Tokyo", end: "2026-02-01" });
    const charge = { id: "setup", amount: "1.05", description: "Set-up", time: "2026-01-05", invoice: "now" };
    await books.ok("POST", "/customers/once/charges", charge);
    const invoice = await finalize((await books.invoicesOf("once")).find(({ kind }) => kind === "oneOff")?.id);
    expect((await pdfOf(invoice.id)).text).toContain("Period 2026-01-05 (Asia/Tokyo)");
    await taxAt("once", "vat-21");
    const notes: LegalInvoice[] = [];
    for (const id of ["a", "b", "c"]) {
      notes.push(
        await books.ok("POST", `/invoices/${invoice.id}/credit-notes`, { id, amount: "0.35", reason: "Outage" }),
      );
    }
    expect([invoice, ...notes].flatMap(taxesOf)).toEqual([
      "19% 1.05 0.20",
      "19% -0.35 -0.07",
      "19% -0.35 -0.06",
      "19% -0.35 -0.07",
    ]);
    const { text, facturX } = await pdfOf(notes[0]?.id);
    expect(text).toMatch(new RegExp(`Corrects Invoice ${invoice.number} of .*Asia/Tokyo.*Outage -0.35`));
    expect(facturX).toContain("<ram:TypeCode>381<");
  });

  test("a cycle takes off its advance with the tax that was charged on it", async () => {
    await taxAt("early", "vat-de");
    await books.subscribe("early", "team", { end: "2026-02-01" });
    await books.subscribe("early", "support", { addOn: true, quantity: 3 });
    const [advance, cycle] = await books.invoicesOf("early");
    const { number } = await finalize(advance?.id);
    await taxAt("early", "vat-21");
    expect(taxesOf(await finalize(cycle?.id))).toEqual(["21% 60.00 12.60", "19% -30.00 -5.70"]);
    const { text } = await pdfOf(cycle?.id);
    expect(text).toContain("Fee for Gold support 3 30.00");
    expect(text).toContain(`Fees invoiced in advance (invoice ${number}) -30.00`);
  });

  test("a cancellation's credit note gives back each invoice at that invoice's rate", async () => {
    await taxAt("gone", "vat-de");
    const subscription = await books.subscribe("gone", "fixed");
    const [january, february] = await books.invoicesOf("gone");
    await finalize(january?.id);
    await taxAt("gone", "vat-21");
    await finalize(february?.id);
    await taxAt("gone", "gst");
    await books.ok("POST", `/subscriptions/${subscription}/cancel`, { at: "2026-01-22" });
    const notes = (await books.closeAll("gone")).filter(({ creditNote }) => creditNote) as LegalInvoice[];
    expect(notes.flatMap(taxesOf).sort()).toEqual(["19% -10.00 -1.90", "21% -31.00 -6.51"]);
  });

  test("a tree is taxed as its payer is, and each member has a section", async () => {
    await taxAt("root", "vat-de");
    await books.subscribe("root", "metered", { end: "2026-02-01" });
    await books.commit("root", "q", "prepaid", 25, "01-01", "02-01");
    await books.ok("PUT", "/customers/leaf", { parent: "root", name: "Leaf Ltd", billing: { taxTreatment: "exempt" } });
    await books.subscribe("leaf", "metered", { end: "2026-02-01" });
    await books.use("root", "01-10", 10);
    await books.use("leaf", "01-11", 40);
    const invoices = (await books.closeAll("root")) as LegalInvoice[];
    expect(invoices.flatMap(taxesOf)).toEqual(["19% 25.00 4.75", "19% 25.00 4.75"]);
    expect((await pdfOf(invoices[1]?.id)).text).toContain(
      `Leaf Ltd API calls 40 1.00 each 40.00 Section total 40.00 ${BUYER.legalName} Paid from the commitment q -25.00`,
    );
  });
});
