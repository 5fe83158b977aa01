import { expect, it, onTestFinished } from "vitest";
import { catchUpInvoicing } from "../../services/invoicer/index.js";
import { linesOf } from "../invoicing/invoicing-fixtures.js";
import { signedSum, storedFacts } from "../support/history.js";
import { describeOnStack } from "../support/stack.js";
import { catalogWith, METERS, startCycles, unit } from "./cycle-fixtures.js";

const withCharges = (charges: object, more = {}) => catalogWith({ pro: { charges } }, { defaultPlan: "pro", ...more });
const at = (price: number) => withCharges({ calls: unit(price) });
const byModel = (...prices: object[]) => withCharges({ calls: { groupBy: ["model"], prices } });
const model = (name: string, price: number | string, from?: string) => ({
  where: { model: name },
  from,
  ...unit(price),
});

async function start(catalog: object) {
  const books = await startCycles(catalog);
  onTestFinished(books.stop);
  return { ...books, total: async (customer: string, day = "06-01") => (await books.invoice(customer, day)).total };
}

describeOnStack("a new version of the catalog", () => {
  it("reprices nothing in a replay that does not name it", async () => {
    const books = await start(at(3));
    await books.use("acme", "06-05", 70);
    await books.final("acme");
    await books.use("acme", "07-05", 1);
    books.on("07-06");
    await books.apply(at(5));
    expect(await books.replay({ customer: "acme" })).toMatchObject({ catalogVersion: null });
    expect(linesOf(await books.invoice("acme", "07-01"))).toEqual(["usage 3.00"]);

    await books.replay({ customer: "acme", catalogVersion: 2 });
    await books.replay({});
    expect(linesOf(await books.final("acme", "07-01"))).toEqual(["usage 5.00", "adjustment 140.00"]);
  });

  it("prices the next cycle, however early its events arrived", async () => {
    const books = await start(at(1));
    books.on("06-30");
    await books.use("acme", "07-01", 5);
    await books.apply(at(3));
    await books.use("acme", "07-02", 3);
    await books.settled();
    expect(signedSum(await storedFacts(books.runtime.db))).toBe(24);
    expect((await books.final("acme", "07-01")).total).toBe("24.00");
  });

  it("adds its meters and charges to the running cycle, and nothing else", async () => {
    const { calls, jobs } = METERS;
    const books = await start(withCharges({ calls: unit(1) }, { meters: { calls } }));
    await books.use("acme", "06-02", 10);
    await books.use("acme", "06-03", 100, "job");
    books.on("06-10");
    await books.apply(withCharges({ calls: unit(9), jobs: unit(2) }, { meters: { calls, jobs } }));
    await books.use("acme", "06-12", 10);
    await books.use("acme", "06-12", 4, "job");
    books.on("07-03");
    await catchUpInvoicing(books.runtime);
    expect(await books.invoice("acme", "06-01")).toMatchObject({ status: "final", total: "28.00", unratedEvents: 1 });
  });

  it("bills a renamed charge once, and a charge for other events at once", async () => {
    const only = (name: string) => ({ event: "job", aggregation: "sum", where: { model: name } });
    const meters = { calls: METERS.calls, a: only("a"), b: only("b") };
    const books = await start(withCharges({ calls: unit(5), a: unit(1) }, { meters }));
    await books.use("acme", "06-02", 1);
    books.on("06-10");
    await books.apply(withCharges({ requests: { meter: "calls", ...unit(5) }, b: unit(2) }, { meters }));
    await books.use("acme", "06-12", 99);
    await books.use("acme", "06-12", 3, "job", { model: "b" });
    expect(linesOf(await books.final("acme"))).toEqual(["usage 6.00", "usage 500.00"]);
  });

  it("holds the invoice for usage that had no price, until it is repriced or asked for", async () => {
    const books = await start(byModel(model("a", 1)));
    for (const customer of ["acme", "asked"]) {
      await books.use(customer, "06-02", 10, "call", { model: "a" });
      await books.use(customer, "06-03", 100, "call", { model: "b" });
    }
    books.on("06-10");
    await books.apply(byModel(model("a", 1), model("b", 2)));
    await books.use("acme", "06-12", 3, "call", { model: "b" });
    books.on("07-03");
    await catchUpInvoicing(books.runtime);
    const held = expect.stringContaining('calls has no price for {"model":"b"}');
    expect(await books.invoice("acme", "06-01")).toMatchObject({ status: "draft", total: "16.00", held });
    expect(await books.finalize("asked", "06-01")).toMatchObject({ status: "final", total: "10.00" });

    await books.replay({ customer: "acme", catalogVersion: 2 });
    await catchUpInvoicing(books.runtime);
    expect(await books.invoice("acme", "06-01")).toMatchObject({ status: "final", total: "216.00" });
  });

  it("holds nothing once a cancellation has put the unpriced usage outside the cycle", async () => {
    const books = await start({ ...byModel(model("a", 1)), defaultPlan: undefined });
    const subscription = await books.subscribe("acme", "pro");
    await books.use("acme", "06-02", 4, "call", { model: "a" });
    await books.use("acme", "06-20", 1, "call", { model: "b" });
    await books.cancel(subscription, { at: "2026-06-10" });
    books.on("06-22");
    await catchUpInvoicing(books.runtime);
    expect(await books.invoice("acme", "06-01")).toMatchObject({ status: "final", total: "4.00" });
  });

  it("reaches customers who have no usage yet, with a dated price and with a replay of everyone", async () => {
    const books = await start(byModel(model("a", "0.02")));
    await books.use("other", "06-02", 1, "call", { model: "a" });
    books.on("06-10");
    await books.apply(byModel(model("a", "0.02"), model("a", "0.01", "2026-06-15")));
    await books.use("acme", "06-20", 90, "call", { model: "a" });
    expect(await books.total("acme")).toBe("0.90");

    await books.replay({ catalog: byModel(model("a", "1")) });
    await books.use("newcomer", "06-03", 7, "call", { model: "a" });
    expect([await books.total("acme"), await books.total("newcomer")]).toEqual(["90.00", "7.00"]);
    expect((await books.get("/catalog")).body.catalog).toMatchObject(
      JSON.parse(JSON.stringify(byModel(model("a", "1")))),
    );
  });

  it("makes an earlier dry run unfit to promote, as another replay of its customer does", async () => {
    const books = await start(at(1));
    await books.use("acme", "06-02", 5);
    const promote = async ({ jobId }: { jobId: string }) => (await books.post(`/replay/${jobId}/promote`)).status;
    const first = await books.replay({ catalog: at(2), dryRun: true });
    books.on("06-03");
    await books.apply(at(5));
    expect(await promote(first)).toBe(409);
    const second = await books.replay({ catalog: at(2), dryRun: true });
    await books.replay({ customer: "acme", catalogVersion: 3 });
    expect(await promote(second)).toBe(409);
    expect(await books.total("acme")).toBe("25.00");
  });

  it("that was tried on one customer prices that customer's cycle only", async () => {
    const books = await start(at(1));
    for (const customer of ["acme", "other"]) await books.use(customer, "06-02", 5);
    await books.replay({ customer: "acme", catalog: at(2) });
    await books.use("acme", "06-03", 1);
    await books.use("acme", "07-03", 1);
    expect([await books.total("acme"), await books.total("other"), await books.total("acme", "07-01")]).toEqual([
      "12.00",
      "5.00",
      "1.00",
    ]);
    expect((await books.get("/catalog")).body.version).toBe(1);
  });
});
