import { afterAll, beforeAll, expect, it } from "vitest";
import { catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { type Contracts, startContracts, textOf } from "./contract-fixtures.js";

const charges = { calls: PER_UNIT };
const catalog = catalogOf({
  metered: { charges },
  double: { charges: { calls: { price: { model: "unit", unitAmount: 2 } } } },
  floor: { fee: 10, minimum: 50, feeTiming: "advance", charges },
  ahead: { fee: 30, feeTiming: "advance", charges },
  behind: { fee: 30, charges },
  batch: { fee: 10, feeTiming: "advance", charges: { jobs: { allowance: 5, ...PER_UNIT } } },
  yearly: { period: "year", fee: 1 },
});

describeOnStack("invoices beside a cycle's", () => {
  let books: Contracts;
  const APRIL = { start: "2026-04-01", end: "2026-05-01" };
  const credit = (id: string, body: object) =>
    books.post(`/invoices/${id}/credit-notes`, { reason: "Agreed", ...body });
  const totals = async (customer: string) =>
    (await books.closeAll(customer)).map(({ kind, total }) => `${kind} ${total}`).sort();
  beforeAll(async () => {
    books = await startContracts({ catalog, now: "2026-06-01T06:00:00Z" });
  });
  afterAll(() => books.stop());

  it("count an advance fee toward the minimum, and neither a one-off nor an add-on", async () => {
    await books.subscribe("floor", "floor", APRIL);
    await books.subscribe("floor", "batch", { ...APRIL, addOn: true, quantity: 2 });
    await books.ok("POST", "/customers/floor/charges", {
      id: "x",
      amount: 100,
      description: "Setup",
      time: "2026-04-02",
    });
    await books.use("floor", "04-10", 15);
    await books.use("floor", "04-10", 13, "job");
    expect((await books.closeAll("floor")).map(textOf)).toEqual([
      "advance 2026-04-01 30.00: fee 20.00, fee 10.00",
      "cycle 2026-04-01 143.00: fee 20.00, fee 10.00, usage 15.00, usage 3.00, minimum 25.00, oneOff 100.00, fee -30.00",
    ]);
  });

  it("credit no more than is left, and reduce a later fall by what was credited", async () => {
    await books.subscribe("noted", "metered", APRIL);
    await books.use("noted", "04-10", 20);
    const { id, customer, type } = await books.use("noted", "04-11", 80);
    const [draft] = await books.invoicesOf("noted");
    expect((await credit(draft.id, { id: "early" })).status).toBe(409);
    await books.closeAll("noted");
    const first = await credit(draft.id, { id: "a", amount: "30" });
    expect(first).toMatchObject({
      status: 201,
      body: {
        kind: "creditNote",
        status: "final",
        creditNote: true,
        total: "-30.00",
        corrects: { invoiceId: draft.id },
      },
    });
    expect((await credit(draft.id, { id: "a", amount: 30 })).body.number).toBe(first.body.number);
    expect((await credit(draft.id, { id: "b", amount: "70.01" })).body.detail).toContain("70.00");
    await books.ok("POST", "/events/void", { events: [{ id, customer, type }] });
    expect((await books.texts("noted")).at(-1)).toBe("cycle 2026-05-01 -50.00: adjustment -80.00, creditNote 30.00");
    expect((await credit(draft.id, { id: "rest" })).body.total).toBe("-20.00");
    expect((await credit(draft.id, { id: "more" })).status).toBe(409);
    expect(await totals("noted")).toEqual(["creditNote -20.00", "creditNote -30.00", "cycle -50.00", "cycle 100.00"]);
  });

  it("do not refund an advance that a credit note has given back", async () => {
    const id = await books.subscribe("twice", "ahead", APRIL);
    const [advance] = await books.invoicesOf("twice");
    await books.ok("POST", `/invoices/${advance.id}/finalize`);
    await credit(advance.id, { id: "n" });
    await books.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-04-16" });
    expect(await totals("twice")).toEqual(["advance 30.00", "creditNote -30.00", "cycle 0.00"]);
  });

  it("include a credit note for a cancellation before a final invoice, which the preview shows", async () => {
    const id = await books.subscribe("gone", "behind", { start: "2026-04-01" });
    await books.use("gone", "04-20", 8);
    const [april] = await books.invoicesOf("gone");
    await books.ok("POST", `/invoices/${april.id}/finalize`);
    const before = await books.invoicesOf("gone");
    const preview = await books.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-04-16", dryRun: true });
    expect(await books.invoicesOf("gone")).toEqual(before);
    await books.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-04-16" });
    const [, note, ...rest] = await books.invoicesOf("gone");
    expect([note, rest]).toMatchObject([
      { kind: "creditNote", status: "final", total: "-23.00", corrects: { invoiceId: april.id } },
      [],
    ]);
    expect(preview.invoices.map(textOf)).toEqual([textOf(note)]);
  });

  it("include a credit note for a cancellation before a final advance, which leaves nothing to credit", async () => {
    const id = await books.subscribe("never", "ahead", { start: "2026-06-01" });
    const [advance] = await books.invoicesOf("never");
    await books.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-06-01" });
    expect((await books.invoicesOf("never")).filter((each) => each.id !== advance.id)).toMatchObject([
      { kind: "creditNote", status: "final", total: "-30.00", corrects: { invoiceId: advance.id } },
    ]);
    expect((await books.post(`/invoices/${advance.id}/credit-notes`, { id: "n", reason: "Again" })).status).toBe(409);
  });

  it("leave an advance whole to credit after a correction to usage", async () => {
    await books.subscribe("whole", "ahead", APRIL);
    await books.use("whole", "04-10", 600);
    const [advance] = await books.closeAll("whole");
    await books.use("whole", "04-11", -100);
    await books.settle();
    const note = await books.ok("POST", `/invoices/${advance.id}/credit-notes`, { id: "n", reason: "Goodwill" });
    expect(note.total).toBe("-30.00");
  });

  it("are previewed as a backdated change leaves them, and for a customer who does not exist", async () => {
    const id = await books.subscribe("peek", "metered", APRIL);
    await books.use("peek", "04-10", 5);
    await books.use("peek", "04-20", 7);
    const { invoices } = await books.ok("PATCH", `/subscriptions/${id}`, {
      plan: "double",
      at: "2026-04-16",
      dryRun: true,
    });
    expect([invoices.map(textOf), await books.texts("peek")]).toEqual([
      ["cycle 2026-04-01 19.00: usage 5.00, usage 14.00"],
      ["cycle 2026-04-01 12.00: usage 12.00"],
    ]);
    const fresh = await books.ok("POST", "/customers/nobody/subscriptions", {
      plan: "ahead",
      start: "2026-07-01",
      dryRun: true,
    });
    expect([fresh.invoices.map(({ total }) => total), (await books.get("/customers/nobody")).status]).toEqual([
      ["30.00", "0.00"],
      404,
    ]);
  });

  it("refuse an add-on that does not fit, and end it with the main plan", async () => {
    const main = await books.subscribe("adds", "behind", { start: "2026-04-01" });
    for (const [request, cause] of [
      [{ plan: "double", addOn: true }, "both have the charge calls"],
      [{ plan: "yearly", addOn: true }, "by the year"],
      [{ plan: "batch", addOn: true, start: "2026-03-01" }, "needs a main subscription"],
      [{ plan: "batch", quantity: 2 }, "only with addOn"],
      [{ plan: "batch", trialEnd: "2026-03-01" }, "must be after start"],
    ] as const) {
      expect(await books.post("/customers/adds/subscriptions", request)).toMatchObject({
        status: 400,
        body: { detail: expect.stringContaining(cause) },
      });
    }
    const addOn = await books.subscribe("adds", "batch", { start: "2026-04-07", addOn: true });
    await books.ok("PATCH", `/subscriptions/${addOn}`, { quantity: 3, at: "2026-04-13" });
    await books.ok("POST", `/subscriptions/${main}/cancel`, { at: "2026-04-19" });
    await books.subscribe("adds", "behind", { start: "2026-05-01", end: "2026-06-01" });
    expect(await books.texts("adds")).toEqual([
      "cycle 2026-04-01 26.00: fee 2.00, fee 6.00, fee 18.00",
      "cycle 2026-05-01 30.00: fee 30.00",
    ]);
  });

  it("become final on their date with no grace time, and a bought grant is one", async () => {
    await books.subscribe("live", "ahead", { start: "2026-06-01", invoiceThreshold: 100 });
    await books.ok("POST", "/customers/live/grants", { id: "g", amount: 60, paid: 50, invoice: true });
    await books.ok("POST", "/customers/live/charges", { id: "now", amount: 7, description: "Now", invoice: "now" });
    const later = await books.ok("POST", "/customers/live/charges", {
      id: "later",
      amount: 9,
      description: "Later",
      invoice: "now",
      time: "2026-06-20",
    });
    await books.use("live", "06-01", 159);
    expect((await books.invoicesOf("live")).filter(({ kind }) => kind === "threshold")).toEqual([]);
    await books.use("live", "06-01", 1);
    expect(
      (await books.invoicesOf("live")).map(({ status, kind, total }) => `${status} ${kind} ${total}`).sort(),
    ).toEqual([
      "draft cycle 0.00",
      "draft oneOff 9.00",
      "final advance 30.00",
      "final advance 50.00",
      "final oneOff 7.00",
      "final threshold 100.00",
    ]);
    expect((await books.post(`/invoices/${later.invoiceId}/finalize`)).body.code).toBe("periodNotEnded");
  });

  it("leave books that reconcile", async () => {
    expect(await books.discrepancies()).toEqual([]);
  });
});
