import { afterAll, beforeAll, expect, it } from "vitest";
import { connectStripe, listPayments, raiseOverdue } from "../../store/payments/index.js";
import { stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";
import { catalogWith, openShop, type Shop } from "./payment-fixtures.js";

const DAY = 86_400;

describeOnStack("payments without Stripe", () => {
  let shop: Shop;
  beforeAll(async () => {
    shop = await openShop((url) => stackEnv({ STRIPE_API_URL: url }));
  });
  afterAll(() => shop.stop());
  const pay = ({ id }: { id: string }, payment: object) => shop.post(`/invoices/${id}/payments`, payment);

  it("counts each payment once, against the total with tax, and refuses what cannot be one", async () => {
    const acme = await shop.customer({ billing: { taxes: ["vat"] } });
    const invoice = await acme.bill("01", 100);
    expect(invoice.paymentStatus).toBe("unpaid");
    const first = { id: "wire-1", amount: "100", time: "2026-04-01T10:00:00Z" };
    const answers = await Promise.all([pay(invoice, first), pay(invoice, first)]);
    for (const { body } of answers) expect(body).toMatchObject({ paymentStatus: "partlyPaid", amountDue: "19.00" });

    const refusals: [{ id: string }, object, number, string][] = [
      [invoice, { ...first, amount: "10" }, 409, "paymentConflict"],
      [invoice, { id: "more", amount: "19.01" }, 400, "invalidPayment"],
      [invoice, { id: "back", amount: "-100.01" }, 400, "invalidPayment"],
      [invoice, { id: "fine", amount: "0.001" }, 400, "invalidPayment"],
      [invoice, { id: "none", amount: "0" }, 400, "invalidRequest"],
      [invoice, { id: "stripe:in_1", amount: "1" }, 400, "invalidRequest"],
      [await shop.invoice(acme.name, "02-01"), first, 409, "notFinal"],
      [{ id: "unknown" }, first, 404, "notFound"],
    ];
    for (const [target, payment, status, code] of refusals) {
      expect((await pay(target, payment)).body).toMatchObject({ status, code });
    }

    await pay(invoice, { id: "wire-2", amount: 19 });
    const listed = (await shop.get(`/invoices?customer=${acme.name}`)).body.data;
    expect(listed.slice(0, 2)).toMatchObject([{ paymentStatus: "paid" }, { paymentStatus: "unpaid" }]);
    expect((await pay(invoice, { id: "chargeback", amount: -119 })).body.paymentStatus).toBe("unpaid");
    expect(await listPayments(shop.runtime.db)).toHaveLength(3);
  });

  it("takes a negative invoice off the one that it corrects, and owes the customer the rest", async () => {
    const acme = await shop.customer();
    const january = await acme.bill("01", 100);
    await pay(january, { id: "wire", amount: 80 });
    const february = await acme.bill("02", -30, "01");
    expect(await shop.payments(january)).toMatchObject({ paymentStatus: "paid", amountDue: "0.00" });
    expect(await shop.payments(february)).toMatchObject({ paymentStatus: "unpaid", amountDue: "-10.00" });
    expect((await pay(february, { id: "refund", amount: -10 })).body.paymentStatus).toBe("paid");
    expect((await acme.bill("03", 0)).paymentStatus).toBe("paid");
  });

  it("tells once of an overdue invoice, and blocks reservations only where the catalog says so", async () => {
    const [late, prompt, upgraded] = [await shop.customer(), await shop.customer(), await shop.customer()];
    const invoice = await late.bill("01", 100);
    await pay(await prompt.bill("01", 100), { id: "wire", amount: 100 });
    await shop.runtime.db.query("delete from receivables where invoice_id = $1", [(await upgraded.bill("01", 5)).id]);
    const reasonFor = async ({ name: customer }: { name: string }) =>
      (await shop.post("/reservations", { customer, buckets: [{ meter: "calls", estimate: 1 }] })).body.reason;
    async function toldAfter(days: number) {
      shop.wait(days * DAY);
      await raiseOverdue(shop.runtime);
      return (
        await Promise.all([late, prompt, upgraded].map(({ name }) => shop.notices("invoice.overdue", name)))
      ).flat();
    }
    expect(await toldAfter(29)).toEqual([]);
    await toldAfter(2);
    expect(await toldAfter(1)).toMatchObject([{ invoiceId: invoice.id, amountDue: "100.00", dueAt: invoice.dueAt }]);
    expect(await reasonFor(late)).toBeNull();

    await shop.apply(catalogWith({ blockOverdueAfter: "P3D" }));
    expect(await reasonFor(late)).toBeNull();
    shop.wait(2 * DAY);
    expect(await Promise.all([late, prompt, upgraded].map(reasonFor))).toEqual(["invoiceOverdue", null, null]);
    const asked = { customer: late.name, timeUs: shop.runtime.clock.nowUs() };
    expect((await shop.post("/leases/policy", asked)).body.policy.overdue).toBe(true);
    await pay(invoice, { id: "wire", amount: 100 });
    expect(await reasonFor(late)).toBeNull();
  });

  it("sends no earlier invoice once Stripe is connected, until asked, and then collects only what is due", async () => {
    const acme = await shop.customer();
    const [settled, owed] = [await acme.bill("01", 10), await acme.bill("02", 100)];
    await pay(settled, { id: "wire", amount: 10 });
    await pay(owed, { id: "wire", amount: 40 });
    expect((await shop.post(`/invoices/${owed.id}/push`)).body.code).toBe("nothingToPush");
    expect((await shop.tell("invoice.paid", { id: "in_1" })).status).toBe(404);
    await connectStripe(shop.runtime);
    await acme.bill("03", 7);
    await shop.collect();
    expect(shop.stripe.all("invoice")).toMatchObject([{ total: 700 }]);

    expect((await shop.post(`/invoices/${settled.id}/push`)).status).toBe(409);
    for (const _ of [1, 2]) expect((await shop.post(`/invoices/${owed.id}/push`)).status).toBe(202);
    await shop.collect();
    expect(acme.inStripe()).toMatchObject([{ total: 10000, amount_remaining: 6000, auto_advance: true }, {}]);
  });
});
