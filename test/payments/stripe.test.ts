import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { call } from "../invoicing/invoicing-fixtures.js";
import { catalogWith, openShop, type Shop, signatureOf, stripeVariables } from "./payment-fixtures.js";
import type { Mishap, StripeObject } from "./stripe-simulator.js";

describe("Stripe", () => {
  let shop: Shop;
  beforeAll(async () => {
    shop = await openShop(stripeVariables);
  });
  afterAll(() => shop.stop());
  afterEach(() => {
    shop.stripe.mishap = () => undefined;
  });

  /** Each request that changes something meets the mishap, and each attempt comes after Stripe has forgotten its keys. */
  async function collectThrough(mishap: Mishap) {
    shop.stripe.mishap = (route) => (route.startsWith("POST") ? mishap : undefined);
    for (let attempt = 0; attempt < 6; attempt++) {
      shop.stripe.forgetKeys();
      await shop.collect(61);
    }
    shop.stripe.mishap = () => undefined;
  }

  async function pushed(quantity = 100, more = {}) {
    const customer = await shop.customer(more);
    const invoice = await customer.bill("01", quantity);
    await shop.collect();
    return { ...customer, invoice, theirs: customer.inStripe()[0] as StripeObject };
  }

  it.each([
    ["USD", "1.05", "1.25", 125],
    ["JPY", "105", "125", 125],
    ["KWD", "1.055", "1.255", 1255],
    ["ISK", "105", "125", 12500],
  ])("has the total with tax in %s", async (plan, quantity, totalWithTax, total) => {
    const { invoice, theirs } = await pushed(Number(quantity), { plan, billing: { taxes: ["vat"] } });
    expect(invoice.totalWithTax).toBe(totalWithTax);
    expect(theirs).toMatchObject({ total, currency: plan.toLowerCase(), status: "open", auto_advance: true });
    await shop.tell("invoice.paid", shop.stripe.pay(theirs));
    expect(await shop.payments(invoice)).toMatchObject({ paymentStatus: "paid", data: [{ amount: totalWithTax }] });
  });

  it("gets no invoice of zero, and none that was paid elsewhere first", async () => {
    const { bill, inStripe } = await pushed(0);
    const invoice = await bill("02", 10);
    await shop.post(`/invoices/${invoice.id}/payments`, { id: "wire", amount: 10 });
    await shop.collect();
    expect([inStripe(), (await shop.payments(invoice)).stripe.status]).toEqual([[], "skipped"]);
  });

  it("gets each invoice and credit once when every answer is lost and every key forgotten", async () => {
    const { bill, inStripe } = await shop.customer({ billing: { taxes: ["vat"] } });
    const january = await bill("01", 100);
    await collectThrough("lost");
    expect(inStripe()).toMatchObject([{ total: 11900, status: "open" }]);
    await shop.post(`/invoices/${january.id}/payments`, { id: "wire", amount: 19 });
    await collectThrough("lost");
    const february = await bill("02", -100, "01");
    await collectThrough("lost");
    expect(february.totalWithTax).toBe("-119.00");
    expect(inStripe("credit_note")).toMatchObject([{ amount: 10000 }, { amount: 1900, email_type: "none" }]);
    expect(inStripe("customer_balance_transaction")).toMatchObject([{ amount: -1900 }]);
    expect([await shop.statusOf(january), await shop.statusOf(february)]).toEqual(["paid", "paid"]);
  });

  it.each(["down", "busy", "failed"] as const)("catches up after it was %s", async (mishap) => {
    const { bill, inStripe } = await shop.customer();
    const invoice = await bill("01", 1);
    await bill("02", 2);
    shop.stripe.mishap = (route) => (route === "POST invoiceitems" ? mishap : undefined);
    await shop.collect();
    expect((await shop.payments(invoice)).stripe).toMatchObject({ status: "pending", error: expect.any(String) });
    expect(inStripe()).toMatchObject([{ status: "draft", auto_advance: false }]);
    shop.stripe.mishap = () => undefined;
    for (const _ of [1, 2]) await shop.collect(61);
    expect(inStripe()).toMatchObject([200, 100].map((total) => ({ total, status: "open" })));
  });

  it("gets nothing more from a worker that stalled while another took over", async () => {
    const { bill, inStripe } = await shop.customer();
    await bill("01", 1);
    shop.stripe.mishap = async (route) => {
      if (route !== "POST invoices") return undefined;
      shop.stripe.mishap = () => undefined;
      expect(await shop.step()).toBe(false);
      await shop.collect(21);
      shop.stripe.forgetKeys();
      return undefined;
    };
    await shop.step();
    expect(inStripe().filter(({ total }) => total > 0)).toMatchObject([{ total: 100, status: "open" }]);
  });

  it("shows what it refuses, which holds up nothing else and goes once it is mended", async () => {
    const inexact = await pushed(10.5, { plan: "MGA" });
    const { name, id, invoice, inStripe } = await pushed(5, { billing: { stripeCustomerId: "cus_misspelt" } });
    expect((await shop.get("/stripe/pushes?status=refused")).body.data).toMatchObject([
      { id: inexact.invoice.id, error: "10.5 MGA cannot be sent: Stripe counts MGA in steps of 1" },
      { id: invoice.id, error: "No such customer: 'cus_misspelt'" },
    ]);
    expect((await shop.get("/metrics")).body).toMatch(/meterline_stripe_pushes\{status="refused".*\} 2/);
    await shop.put(`/customers/${name}`, { billing: { stripeCustomerId: id } });
    await shop.collect(61);
    expect([inexact.inStripe(), inStripe()]).toMatchObject([[], [{ total: 500 }]]);
  });

  it("never finalizes a draft whose total differs", async () => {
    shop.stripe.mishap = (route) => {
      if (route === "GET invoices/ID") (shop.stripe.all("invoice")[0] as StripeObject).total += 1;
      return undefined;
    };
    const { invoice, theirs } = await pushed();
    expect([theirs.status, (await shop.payments(invoice)).stripe.status]).toEqual(["draft", "refused"]);
    theirs.object = "deleted";
    shop.stripe.mishap = () => undefined;
    await shop.collect(61);
    expect((await shop.payments(invoice)).stripe).toMatchObject({ status: "open", error: null });
  });

  it("is believed only with a fresh signature, and in any order and any number of times", async () => {
    const { invoice, theirs } = await pushed();
    const body = JSON.stringify({ id: "evt_1", type: "invoice.paid", data: { object: theirs } });
    const forged = ["", signatureOf(body, "whsec_other"), signatureOf(body, undefined, 1000), signatureOf(`${body} `)];
    for (const signature of forged) {
      const answer = await shop.post("/webhooks/stripe", body, { headers: { "stripe-signature": signature } });
      expect(answer.body).toMatchObject({ status: 400, code: "invalidSignature" });
    }
    expect((await shop.tell("invoice.paid", { ...theirs, id: "in_copy" })).body).toEqual({ known: false });
    expect((await shop.tell("balance.available", {})).body).toEqual({ known: false });
    expect(await shop.statusOf(invoice)).toBe("unpaid");

    const open = { ...theirs };
    await shop.tell("invoice.payment_failed", open);
    expect(await shop.statusOf(invoice)).toBe("failed");
    shop.stripe.pay(theirs);
    await Promise.all(["invoice.paid", "invoice.payment_succeeded", "invoice.paid"].map((t) => shop.tell(t, theirs)));
    await shop.tell("invoice.payment_failed", open);
    expect(await shop.payments(invoice)).toMatchObject({ paymentStatus: "paid", amountDue: "0.00" });
  });

  it("is asked again about an open invoice, in case a webhook was lost", async () => {
    const { invoice, theirs } = await pushed();
    shop.stripe.pay(theirs);
    await shop.collect(3601);
    expect(await shop.statusOf(invoice)).toBe("paid");
  });

  it("voids an invoice, and credit for that invoice is then no money", async () => {
    const { invoice, theirs, bill, inStripe } = await pushed();
    await shop.tell("invoice.voided", Object.assign(theirs, { status: "void" }));
    expect((await shop.post(`/invoices/${invoice.id}/payments`, { id: "late", amount: 1 })).status).toBe(409);
    const note = await bill("02", -30, "01");
    await shop.collect();
    expect(await shop.payments(invoice)).toMatchObject({ paymentStatus: "void", amountDue: "0.00" });
    expect(await shop.payments(note)).toMatchObject({ amountDue: "0.00", stripe: { status: "skipped" } });
    expect(inStripe("customer_balance_transaction")).toEqual([]);
  });

  it.each([
    ["before", 7000, "70.00"],
    ["after", 0, "100.00"],
  ])("takes a credit note %s the payment, and both invoices come out even", async (when, remaining, paid) => {
    const { invoice, theirs, bill, inStripe } = await pushed();
    const note = await bill("02", -30, "01");
    if (when === "after") shop.stripe.pay(theirs);
    await shop.collect();
    expect(inStripe("credit_note")).toMatchObject([{ amount: 3000, invoice: theirs.id }]);
    expect(theirs.amount_remaining).toBe(remaining);
    await shop.tell("invoice.paid", shop.stripe.pay(theirs));
    const { data, amountDue } = await shop.payments(invoice);
    expect(data.filter(({ kind }: StripeObject) => kind === "payment")).toMatchObject([{ amount: paid }]);
    expect([amountDue, (await shop.payments(note)).amountDue]).toEqual(["0.00", "0.00"]);
  });

  it("collects an invoice only once it has the credit notes that were waiting for it", async () => {
    const { name, id, bill, inStripe } = await pushed(100, { billing: { stripeCustomerId: "cus_misspelt" } });
    await bill("02", -30, "01");
    await shop.collect(86_400);
    await shop.put(`/customers/${name}`, { billing: { stripeCustomerId: id } });
    shop.stripe.mishap = (route) => (route === "POST credit_notes" ? "down" : undefined);
    await shop.collect(86_400);
    expect(inStripe()).toMatchObject([{ status: "open", amount_remaining: 10000, auto_advance: false }]);
    shop.stripe.mishap = () => undefined;
    await shop.collect(61);
    expect(inStripe()).toMatchObject([{ status: "open", amount_remaining: 7000, auto_advance: true }]);

    (inStripe()[0] as StripeObject).auto_advance = false;
    await shop.collect(7 * 86_400);
    expect(inStripe()).toMatchObject([{ auto_advance: false }]);
  });

  async function lowWallet(method: string) {
    const customer = await shop.customer({ method });
    const path = `/customers/${customer.name}/wallet`;
    await shop.put(`${path}/top-up`, { below: 10, amount: 50 });
    return { ...customer, path, wallet: async () => (await shop.get(path)).body };
  }

  it("charges once for each fall of a wallet, whatever is lost", async () => {
    const { name, inStripe, wallet } = await lowWallet("pm_card");
    await collectThrough("lost");
    expect(inStripe("payment_intent")).toMatchObject([{ amount: 5000, off_session: true, payment_method: "pm_card" }]);
    await shop.tell("payment_intent.succeeded", inStripe("payment_intent")[0] as StripeObject);
    expect(await wallet()).toMatchObject({ balance: "50", grants: [{ paid: "50" }] });
    await shop.send([call(name, "04-01", 45)]);
    await shop.collect();
    expect([inStripe("payment_intent").length, (await wallet()).balance]).toEqual([2, "55"]);
  });

  it("grants only what is paid, and tells of a top-up that is not", async () => {
    const [declined, unsaved, debit] = [
      await lowWallet("pm_declined"),
      await lowWallet(""),
      await lowWallet("pm_debit"),
    ];
    for (const _ of [1, 2]) await shop.collect(61);
    for (const { wallet } of [declined, unsaved, debit]) expect((await wallet()).grants).toEqual([]);
    expect(declined.inStripe("payment_intent")).toHaveLength(1);
    expect(await shop.notices("wallet.topUpFailed", declined.name)).toMatchObject([
      { error: "Your card was declined." },
    ]);
    expect(await shop.notices("wallet.topUpFailed", unsaved.name)).toHaveLength(1);
    await shop.tell("payment_intent.succeeded", debit.inStripe("payment_intent")[0] as StripeObject);
    expect((await debit.wallet()).balance).toBe("50");
  });

  it("does not charge a wallet that was filled during an outage", async () => {
    const { name, inStripe } = await lowWallet("pm_card");
    shop.stripe.mishap = () => "down";
    await shop.collect();
    shop.stripe.mishap = () => undefined;
    await shop.post(`/customers/${name}/grants`, { id: "gift", amount: 20 });
    await shop.collect(61);
    expect(inStripe("payment_intent")).toEqual([]);
  });

  it("sends the invoice to be paid by its date, where the catalog says so", async () => {
    await shop.apply(catalogWith({ stripeCollection: "send", dueIn: "P14D" }));
    expect((await pushed()).theirs).toMatchObject({ collection_method: "send_invoice", days_until_due: "14" });
  });
});
