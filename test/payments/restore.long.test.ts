import { expect, it, onTestFinished } from "vitest";
import { readCatalog } from "../../domain/catalog/index.js";
import { applyCatalog } from "../../store/catalog/index.js";
import { raiseOverdue } from "../../store/payments/index.js";
import { catalogAt, describeWithBackups, openBusiness, restoreAndStart, use } from "../ledger/ledger-fixtures.js";
import { startCli } from "../support/cli.js";
import { RATING } from "../support/meterline.js";
import { collectorOf, stripeVariables } from "./payment-fixtures.js";
import { type StripeObject, startStripeSimulator } from "./stripe-simulator.js";

const CATALOG = catalogAt("1", { webhooks: [{ url: "http://127.0.0.1/hook", secretEnv: "METERLINE_WEBHOOK_UNSET" }] });

async function openWithStripe(now?: string) {
  const stripe = await startStripeSimulator();
  onTestFinished(stripe.stop);
  const business = await openBusiness(stripeVariables(stripe.url), now);
  await business.run(RATING);
  await business.ok("PUT", "/catalog", CATALOG);
  const link = (name: string, method = "pm_card") =>
    business.ok("PUT", `/customers/${name}`, { billing: { stripeCustomerId: stripe.addCustomer(method) } });
  return { ...business, ...collectorOf(business, stripe.url), stripe, link };
}

describeWithBackups("Stripe", () => {
  it("gets nothing twice after a restore, and payments and notices come back", async () => {
    const shop = await openWithStripe("2025-03-10");
    const { ok, stripe } = shop;
    for (const name of ["acme", "bolt", "dune"]) await shop.link(name);
    await shop.link("cora", "pm_declined");
    const restore = await shop.backUp();
    await shop.send([use("a", "acme", "01-05", 100), use("b", "bolt", "01-05", 50)]);
    const invoices = [await shop.finalize("acme", "01"), await shop.finalize("bolt", "01")];
    await ok("POST", `/invoices/${invoices[1].id}/payments`, { id: "wire", amount: 20 });
    await shop.collect();
    const paid = stripe.pay(stripe.all("invoice", { total: 10000 })[0] as StripeObject);
    await shop.tell("invoice.paid", paid);
    await shop.send([use("c", "acme", "01-06", -30), use("d", "acme", "02-06", 1)]);
    invoices.push(await shop.finalize("acme", "02"));
    for (const name of ["cora", "dune"]) await ok("PUT", `/customers/${name}/wallet/top-up`, { below: 1, amount: 5 });
    // The ledger's topic never learns what Stripe has done from here on.
    await shop.stopRoles();
    await shop.collect(31 * 86_400);

    async function state() {
      await shop.collect(3600);
      await raiseOverdue(shop.runtime);
      const balances = await Promise.all(invoices.map(shop.payments));
      return {
        balances: balances.map(({ paymentStatus, amountDue }) => [paymentStatus, amountDue]),
        made: ["invoice", "invoiceitem", "credit_note", "payment_intent"].map((kind) => stripe.all(kind).length),
        wallet: (await ok("GET", "/customers/dune/wallet")).balance,
        notices: [await shop.notices("invoice.overdue", "bolt"), await shop.notices("wallet.topUpFailed", "cora")],
      };
    }
    const before = await state();
    expect(before).toMatchObject({
      balances: [
        ["paid", "0.00"],
        ["partlyPaid", "30.00"],
        ["paid", "0.00"],
      ],
      made: [2, 2, 2, 2],
      wallet: "5",
      notices: [[{ amountDue: "30.00" }], [{ amount: "5.00" }]],
    });
    stripe.forgetKeys();
    await restoreAndStart(shop.runtime, restore);
    expect([await shop.step(), (await shop.tell("invoice.paid", paid)).status]).toEqual([false, 503]);
    await shop.restoreAndRecover(restore);
    await shop.stopRoles();
    shop.wait(60);
    expect(await state()).toEqual(before);
  });

  it("gets an invoice of 300 lines once, though the invoicer is killed part of the way through", async () => {
    const shop = await openWithStripe();
    const { stripe } = shop;
    const charges = { units: { groupBy: ["part"], price: { model: "unit", unitAmount: "1.01" } } };
    const catalog = { ...CATALOG, plans: { ...CATALOG.plans, parts: { charges } } };
    await applyCatalog(shop.runtime, readCatalog(JSON.stringify(catalog)));
    await shop.link("acme");
    await shop.ok("POST", "/customers/acme/subscriptions", { plan: "parts", start: "2025-01-01" });
    await shop.send(
      Array.from({ length: 300 }, (_, part) => ({ ...use(`e${part}`, "acme", "01-05", 1), properties: { part } })),
    );
    const invoice = await shop.finalize("acme", "01");
    expect(invoice.lines).toHaveLength(300);

    const startInvoicer = () => startCli(["serve", "--roles", "invoicer", "--port", "0"], { env: shop.env });
    const first = startInvoicer();
    stripe.mishap = async () => void (stripe.all("invoiceitem").length === 120 && (await first.stop("SIGKILL")));
    await first.exited;
    await expect.poll(() => stripe.all("invoiceitem").length).toBe(121);
    stripe.forgetKeys();
    const others = [startInvoicer(), startInvoicer()];
    await expect.poll(async () => (await shop.payments(invoice)).stripe.status).toBe("open");
    await Promise.all(others.map((each) => each.stop()));
    expect(stripe.all("invoice")).toMatchObject([{ total: 30300, status: "open" }]);
    expect(stripe.all("invoiceitem")).toHaveLength(250);
  });
});
