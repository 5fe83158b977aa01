import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { createEnforcer } from "../../sdk/enforcement/index.js";
import { balances, journalOf } from "../accounting/journal-fixtures.js";
import { type Contracts, startContracts } from "../contracts/contract-fixtures.js";
import { readPdf } from "../documents/read-pdf.js";
import { catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { ADMIN_KEY, stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";
import { collectorOf, stripeVariables } from "./payment-fixtures.js";
import { type StripeObject, type StripeSimulator, startStripeSimulator } from "./stripe-simulator.js";

const CATALOG = catalogOf(
  { metered: { charges: { calls: PER_UNIT } }, team: { fee: 30, feeTiming: "advance" } },
  { taxes: { vat: { percent: "19" } }, invoicing: { finalize: "manual", blockOverdueAfter: "PT0S" } },
);

describeOnStack("collecting on contracts", () => {
  let books: Contracts;
  let stripe: StripeSimulator;
  let collector: ReturnType<typeof collectorOf>;
  beforeAll(async () => {
    stripe = await startStripeSimulator();
    books = await startContracts({ env: stackEnv(stripeVariables(stripe.url)), catalog: CATALOG });
    collector = collectorOf(books, stripe.url);
    books.on("07-02");
  });
  afterAll(async () => {
    await books.stop();
    await stripe.stop();
  });

  async function link(name: string, taxes: string[] = []) {
    const customer = stripe.addCustomer("pm_card");
    await books.ok("PUT", `/customers/${name}`, { billing: { stripeCustomerId: customer, taxes } });
    return (object = "invoice") => stripe.all(object, { customer });
  }
  const booked = async (name: string) => balances(await journalOf(books, "06", "07"), name);
  const june = { start: "2026-06-01", end: "2026-07-01" };

  it("sends credit notes with their tax, before and after the payment, and the journal agrees", async () => {
    const inStripe = await link("acme", ["vat"]);
    await books.subscribe("acme", "metered", june);
    await books.use("acme", "06-05", 100);
    const [invoice] = await books.closeAll("acme");
    const credit = (id: string, amount: number) =>
      books.ok("POST", `/invoices/${invoice?.id}/credit-notes`, { id, amount, reason: "Outage" });
    expect((await credit("first", 10)).paymentStatus).toBe("paid");
    await collector.collect();
    expect(inStripe()).toMatchObject([{ total: 11900, amount_remaining: 10710 }]);
    await collector.tell("invoice.paid", stripe.pay(inStripe()[0] as StripeObject));
    const second = await credit("second", 20);
    expect(second.paymentStatus).toBe("unpaid");
    await collector.collect();
    expect(inStripe("credit_note")).toMatchObject([{ amount: 2380, credit_amount: 2380 }, { amount: 1190 }]);
    expect(await collector.statusOf(second)).toBe("paid");
    expect(await booked("acme")).toEqual({ cash: "83.3", revenue: "-70", taxPayable: "-13.3" });
  });

  it("takes a cancellation's credit off the advance, though the cycle's own invoice was zero", async () => {
    const inStripe = await link("bolt");
    const subscription = await books.subscribe("bolt", "team", june);
    await books.closeAll("bolt");
    await collector.collect();
    await books.ok("POST", `/subscriptions/${subscription}/cancel`, { at: "2026-06-11" });
    const finals = await books.closeAll("bolt");
    await collector.collect();
    expect(inStripe()).toMatchObject([{ total: 3000, amount_remaining: 1000 }]);
    const dues = await Promise.all(finals.map(async (each) => (await collector.payments(each)).amountDue));
    expect(dues.sort()).toEqual(["0.00", "0.00", "10.00"]);
  });

  it("charges a taxed customer's top-up with its tax, and never collects its invoice again", async () => {
    const inStripe = await link("cora", ["vat"]);
    await books.ok("PUT", "/customers/cora/wallet/top-up", { below: 10, amount: 50 });
    await collector.collect();
    const [invoice] = await books.closeAll("cora");
    await collector.collect();
    await collector.tell("payment_intent.succeeded", inStripe("payment_intent")[0] as StripeObject);
    expect(invoice).toMatchObject({ kind: "advance", totalWithTax: "59.50", paymentStatus: "paid" });
    expect([inStripe("payment_intent"), inStripe()]).toMatchObject([[{ amount: 5950 }], []]);
    expect(await booked("cora")).toEqual({ cash: "59.5", deferred: "-50", taxPayable: "-9.5" });
    const pdf = await fetch(`${books.url}/invoices/${invoice?.id}/pdf`, {
      headers: { authorization: `Bearer ${ADMIN_KEY}` },
    });
    const { text } = readPdf(new Uint8Array(await pdf.arrayBuffer()));
    expect(text).toContain("59.50 USD has been paid");
    expect(text).not.toContain("Please pay");
  });

  it("invoices a top-up whose tax the customer accounts for", async () => {
    const billing = { stripeCustomerId: stripe.addCustomer("pm_card"), taxTreatment: "reverseCharge" };
    await books.ok("PUT", "/customers/eiffel", { billing });
    await books.ok("PUT", "/customers/eiffel/wallet/top-up", { below: 10, amount: 50 });
    await collector.collect();
    expect(await books.closeAll("eiffel")).toMatchObject([
      { totalWithTax: "50.00", paymentStatus: "paid", taxGroups: [{ treatment: "reverseCharge" }] },
    ]);
    expect(await booked("eiffel")).toEqual({ cash: "50", deferred: "-50" });
  });

  it("bills a tree to its payer, whose overdue invoice blocks the members too", async () => {
    const inStripe = await link("dune");
    await books.subscribe("dune", "metered", { start: "2026-06-01" });
    await books.ok("PUT", "/customers/dune-eu", { parent: "dune" });
    await books.subscribe("dune-eu", "metered", { start: "2026-06-01" });
    await books.use("dune-eu", "06-05", 40);
    await books.closeAll("dune");
    await collector.collect();
    expect(inStripe()).toMatchObject([{ total: 4000 }]);

    const asked = { customer: "dune-eu", buckets: [{ meter: "calls", estimate: 1 }] };
    expect((await books.ok("POST", "/reservations", asked)).reason).toBeNull();
    books.on("08-05");
    expect((await books.ok("POST", "/reservations", asked)).reason).toBe("invoiceOverdue");
    const enforcer = createEnforcer({
      url: books.url,
      apiKey: ADMIN_KEY,
      bufferDir: false,
      clock: books.runtime.clock,
    });
    onTestFinished(() => enforcer.close());
    const reserve = () => enforcer.reserveOutcome("dune-eu", "calls", 1);
    expect(await reserve()).toMatchObject({ outcome: "denied", reason: "invoiceOverdue" });
    await collector.tell("invoice.paid", stripe.pay(inStripe()[0] as StripeObject));
    expect((await books.ok("POST", "/reservations", asked)).reason).toBeNull();
    collector.wait(2);
    expect((await reserve()).outcome).toBe("allowed");
  });
});
