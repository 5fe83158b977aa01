import { afterAll, beforeAll, expect, it } from "vitest";
import { type Contracts, startContracts } from "../contracts/contract-fixtures.js";
import { catalogOf, PER_UNIT } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";
import { balances, creditsByDay, journalOf, TAXED } from "./journal-fixtures.js";

const PLANS = {
  metered: { charges: { calls: PER_UNIT } },
  team: { fee: "30", feeTiming: "advance", charges: { calls: PER_UNIT } },
  yearly: { fee: "365", period: "year" },
};
const JUNE = { start: "2026-06-01", end: "2026-07-01" };

describeOnStack("the journal of a contract", () => {
  let shop: Contracts;
  beforeAll(async () => {
    shop = await startContracts({ catalog: catalogOf(PLANS, TAXED) });
  });
  afterAll(() => shop.stop());

  async function entriesOf(customer: string) {
    await shop.settle();
    return journalOf({ ...shop, customer }, "05", "06", "07", "08");
  }
  const stands = async (customer: string) => balances(await entriesOf(customer));
  const daily = async (customer: string, account = "revenue") => creditsByDay(await entriesOf(customer), account);
  const credit = (invoiceId: string | undefined, id: string, amount?: string) =>
    shop.ok("POST", `/invoices/${invoiceId}/credit-notes`, { id, amount, reason: "Goodwill" });
  const voided = async ({ customer, type, id }) =>
    shop.ok("POST", "/events/void", { events: [{ customer, type, id }], reason: "test" });

  it("earns a fee in advance by the day, and a credit note on it by the day too", async () => {
    shop.on("06-01");
    await shop.put("/customers/fee", { billing: { taxes: ["vat"] } });
    await shop.subscribe("fee", "team", JUNE);
    const [advance] = await shop.closeAll("fee");
    shop.on("06-10");
    expect(await stands("fee")).toEqual({ receivable: "35.7", taxPayable: "-5.7", deferred: "-20", revenue: "-10" });
    await credit(advance?.id, "half", "15");
    expect(await stands("fee")).toEqual({ receivable: "17.85", taxPayable: "-2.85", deferred: "-10", revenue: "-5" });
    shop.on("07-02");
    await shop.closeAll("fee");
    expect(await stands("fee")).toEqual({ receivable: "17.85", taxPayable: "-2.85", revenue: "-15" });
    expect(await daily("fee")).toMatchObject({ "06-09": "1", "06-11": "0.5", "06-30": "0.5" });
  });

  it("keeps history that is invoiced late in unbilled, and never defers it", async () => {
    shop.on("08-05");
    await shop.subscribe("past", "team", JUNE);
    await shop.closeAll("past");
    expect(await daily("past", "deferred")).toEqual({});
    expect(await daily("past", "receivable")).toEqual({ "08-05": "-30" });
    expect(await stands("past")).toEqual({ receivable: "30", revenue: "-30" });
  });

  it("clears an advance that a credit note and then a cancellation give back", async () => {
    shop.on("06-01");
    const id = await shop.subscribe("gone", "team", JUNE);
    const [advance] = await shop.closeAll("gone");
    shop.on("06-11");
    await credit(advance?.id, "rest", "20");
    await shop.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-06-11" });
    await shop.closeAll("gone");
    expect(await stands("gone")).toEqual({ receivable: "10", revenue: "-10" });
    expect(Object.values(await daily("gone"))).toEqual(Array(10).fill("1"));
  });

  it("books a cancellation that reaches into a final cycle", async () => {
    shop.on("07-02");
    const id = await shop.subscribe("back", "team", JUNE);
    await shop.closeAll("back");
    await shop.ok("POST", `/subscriptions/${id}/cancel`, { at: "2026-06-21" });
    expect((await shop.closeAll("back")).map(({ kind }) => kind)).toContain("creditNote");
    expect(await stands("back")).toEqual({ receivable: "20", revenue: "-20" });
  });

  it("draws a prepaid commitment, rolls part over, refunds part, and lets the rest lapse", async () => {
    shop.on("05-01");
    await shop.subscribe("pre", "metered", { ...JUNE, start: "2026-05-01" });
    await shop.commit("pre", "may", "prepaid", 1000, "05-01", "06-01", { rollover: "0.25" });
    await shop.commit("pre", "june", "prepaid", 2000, "06-01", "07-01");
    await shop.closeAll("pre");
    shop.on("05-20");
    await shop.use("pre", "05-10", 600);
    expect(await stands("pre")).toEqual({ receivable: "1000", deferred: "-400", revenue: "-600" });
    shop.on("06-01");
    const june = (await shop.closeAll("pre")).find(({ total }) => total === "2000.00");
    shop.on("06-20");
    await shop.use("pre", "06-10", 1500);
    await credit(june?.id, "unused", "200");
    expect(await stands("pre")).toMatchObject({ deferred: "-400", revenue: "-2100", expiredCredit: "-300" });
    shop.on("07-02");
    await shop.closeAll("pre");
    expect(await stands("pre")).toEqual({ receivable: "2800", revenue: "-2100", expiredCredit: "-700" });
    expect(await daily("pre", "expiredCredit")).toEqual({ "06-01": "300", "07-01": "400" });
  });

  it("releases a prepaid commitment on the days of its own term", async () => {
    shop.on("06-15");
    await shop.subscribe("term", "metered", JUNE);
    await shop.commit("term", "half", "prepaid", 40, "06-15", "07-01");
    await shop.closeAll("term");
    shop.on("06-25");
    await shop.use("term", "06-05", 100);
    await shop.use("term", "06-20", 40);
    expect(await daily("term", "deferred")).toEqual({ "06-15": "40", "06-20": "-40" });
  });

  it("earns a true-up, one-offs and usage past a threshold once each, on their days", async () => {
    shop.on("06-21");
    await shop.subscribe("mix", "metered", { ...JUNE, invoiceThreshold: "500" });
    await shop.commit("mix", "q", "postpaid", 1500, "06-01", "07-01");
    await shop.ok("POST", "/customers/mix/charges", {
      id: "a",
      amount: "250",
      description: "Setup",
      time: "2026-06-03",
    });
    await shop.ok("POST", "/customers/mix/charges", { id: "b", amount: "7", description: "Postage", invoice: "now" });
    await shop.use("mix", "06-10", 900);
    expect((await shop.closeAll("mix")).map(({ kind }) => kind).sort()).toEqual(["oneOff", "threshold"]);
    expect(await stands("mix")).toEqual({ receivable: "907", unbilled: "250", revenue: "-1157" });
    await shop.use("mix", "06-20", 300);
    shop.on("07-02");
    await shop.closeAll("mix");
    expect(await daily("mix")).toEqual({
      "06-03": "250",
      "06-10": "900",
      "06-20": "300",
      "06-21": "7",
      "06-30": "300",
    });
    expect(await stands("mix")).toEqual({ receivable: "1757", revenue: "-1757" });
  });

  it("counts a credit note and the void that it foresaw once", async () => {
    shop.on("07-02");
    await shop.subscribe("twice", "metered", { ...JUNE, end: "2026-08-01" });
    await shop.use("twice", "06-05", 10);
    const wrong = await shop.use("twice", "06-10", 100);
    await credit((await shop.closeAll("twice"))[0]?.id, "sorry", "60");
    expect(await daily("twice")).toEqual({ "06-05": "10", "06-10": "100", "07-02": "-60" });
    const { jobId } = await voided(wrong);
    await expect.poll(async () => (await shop.get(`/replay/${jobId}`)).body.status).toBe("promoted");
    shop.on("08-02");
    await shop.closeAll("twice");
    expect(await daily("twice")).toEqual({ "06-05": "10" });
    expect(await stands("twice")).toEqual({ receivable: "10", revenue: "-10" });
  });

  it("defers a grant that is invoiced, and takes no cash for it", async () => {
    shop.on("06-01");
    await shop.subscribe("buy", "metered", JUNE);
    await shop.ok("POST", "/customers/buy/grants", { id: "g", amount: "120", paid: "100", invoice: true });
    const [bought] = await shop.closeAll("buy");
    shop.on("07-02");
    await shop.use("buy", "06-10", 60);
    await shop.closeAll("buy");
    expect(await stands("buy")).toEqual({ receivable: "100", deferred: "-50", revenue: "-50" });
    await credit(bought?.id, "all");
    expect(await stands("buy")).toEqual({});
  });

  it("books a tree on its payer, on each member's own days", async () => {
    shop.on("06-01");
    await shop.subscribe("root", "metered", { ...JUNE, end: "2026-08-01" });
    await shop.ok("POST", "/customers/root/grants", { id: "shared", amount: "25", paid: "25" });
    for (const member of ["leaf", "slow"]) await shop.ok("PUT", `/customers/${member}`, { parent: "root" });
    await shop.subscribe("leaf", "team", JUNE);
    await shop.ok("POST", "/customers/leaf/grants", { id: "own", amount: "8", paid: "4", invoice: true });
    await shop.closeAll("root");
    shop.on("06-15");
    await shop.use("leaf", "06-12", 40);
    await shop.use("root", "06-14", 10);
    expect(await daily("root")).toMatchObject({ "06-11": "1", "06-12": "37", "06-14": "11" });
    shop.on("07-02");
    await shop.closeAll("root");
    await shop.use("leaf", "06-20", 5);
    shop.on("08-02");
    await shop.closeAll("root");
    expect(await daily("root")).toMatchObject({ "06-12": "37", "06-20": "6" });
    expect(await stands("root")).toEqual({ cash: "25", receivable: "56", revenue: "-81" });
    expect(await entriesOf("leaf")).toEqual([]);

    await shop.subscribe("slow", "yearly", { start: "2026-08-01" });
    expect(await stands("root")).toMatchObject({ unbilled: "2" });
  });

  it("books a payer's credit for a member's late usage in the month of that usage", async () => {
    shop.on("07-02");
    const term = { ...JUNE, end: "2026-08-01" };
    await shop.subscribe("head", "metered", term);
    await shop.ok("PUT", "/customers/hand", { parent: "head" });
    await shop.subscribe("hand", "metered", term);
    await shop.ok("POST", "/customers/head/grants", { id: "g", amount: "60", paid: "30" });
    await shop.use("hand", "06-10", 20);
    await shop.closeAll("head");
    await shop.use("hand", "06-10", 70);
    await shop.use("head", "07-01", 5);
    shop.on("08-02");
    await shop.closeAll("head");
    expect(await daily("head")).toEqual({ "06-10": "62.5", "07-01": "2.5" });
    expect(await stands("head")).toEqual({ cash: "30", receivable: "35", revenue: "-65" });
  });

  it("closes all of these with no correction left over", async () => {
    shop.on("08-20");
    await shop.settle();
    const before = await journalOf(shop, "05", "06", "07", "08");
    await shop.ok("POST", "/journal/close", { month: "2026-06" });
    expect(await journalOf(shop, "05", "06", "07", "08")).toEqual(before);
  });
});
