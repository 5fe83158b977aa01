import { expect, it } from "vitest";
import { openAllPeriods } from "../../services/invoicer/index.js";
import { requestFinalize } from "../../store/invoicing/index.js";
import { replaysSettled } from "../../store/replay/index.js";
import { booksForTest, call, catalogOf } from "../invoicing/invoicing-fixtures.js";
import { describeOnStack } from "../support/stack.js";

const plansAt = (unitAmount) => {
  const charges = { calls: { price: { model: "unit", unitAmount } } };
  return { pro: { charges }, weekly: { period: "week", charges } };
};
const at = (unitAmount, more = {}) => catalogOf(plansAt(unitAmount), more);

describeOnStack("editing the catalog", () => {
  it("lets one of two edits through, and takes a repeat for no change", async () => {
    const books = await booksForTest({ catalog: at("1") });
    const { text, base } = (await books.get("/catalog/text")).body;
    const edits = ["2", "3"].map((amount) => text.replaceAll('unitAmount: "1"', `unitAmount: "${amount}"`));
    const answers = await Promise.all(edits.map((edit) => books.put(`/catalog?base=${base}`, edit)));
    expect(answers.map(({ status, body }) => body.code ?? status).sort()).toEqual([200, "catalogConflict"]);
    const won = edits[answers.findIndex(({ status }) => status === 200)];
    expect((await books.put(`/catalog?base=${base}`, won)).body).toMatchObject({ version: 2, changed: false });
    expect((await books.get("/catalog/text")).body).toEqual({ text: won, base: 2, scheduled: [] });
    const { body } = await books.post("/catalog/check", text, { key: await books.keyWith("read") });
    expect(body).toMatchObject({ problems: [], base: 2, difference: { from: 2, count: 2 } });
  });

  it("tries each customer's last whole cycle, changes no bill, and compares past the tried version", async () => {
    const subscriptions = [
      { customer: "calendar", plan: "pro", start: "2026-01-01" },
      { customer: "middle", plan: "pro", start: "2026-01-20" },
      { customer: "weekly", plan: "weekly", start: "2026-03-02" },
      { customer: "new", plan: "pro", start: "2026-04-01" },
      { customer: "gone", plan: "pro", start: "2026-01-01", end: "2026-02-01" },
    ];
    const books = await booksForTest({ catalog: at("1", { subscriptions }), now: "2026-04-10" });
    await books.send([
      ...[call("calendar", "02-10", 1), call("calendar", "03-10", 100), call("calendar", "04-02", 1)],
      ...[call("middle", "02-10", 1), call("middle", "02-25", 20), call("middle", "03-25", 1)],
      ...[call("weekly", "03-25", 1), call("weekly", "04-01", 10), call("weekly", "04-07", 1)],
      ...[call("new", "04-02", 1), call("gone", "01-10", 1)],
    ]);
    await openAllPeriods(books.runtime);
    // What a commitment paid of a final invoice is no part of what its prices came to.
    const term = { start: "2026-03-01", end: "2026-04-01" };
    await books.post("/customers/calendar/commitments", { id: "march", type: "prepaid", amount: "60", ...term });
    const cycles = (await books.invoices("calendar")).filter(({ kind }) => kind === "cycle");
    await books.start("invoicer", "replay");
    for (const { id } of cycles.slice(0, 3)) await requestFinalize(books.runtime, id);
    const tryIt = () => books.post("/catalog/trials", at("1.1"), { headers: { "idempotency-key": "once" } });
    const { jobId, kind } = (await tryIt()).body;
    expect([kind, (await tryIt()).body.jobId]).toEqual(["trial", jobId]);
    await replaysSettled(books.runtime);

    const path = `/replay/${jobId}/customers?currency=USD&limit=2`;
    const first = (await books.get(path)).body;
    expect([...first.data, ...(await books.get(`${path}&cursor=${first.next}`)).body.data]).toEqual([
      { customer: "calendar", before: "100.00", after: "110.00", difference: "10.00" },
      { customer: "middle", before: "20.00", after: "22.00", difference: "2.00" },
      { customer: "weekly", before: "10.00", after: "11.00", difference: "1.00" },
    ]);
    expect(first.spread.filter(({ customers }) => customers > 0)).toEqual([
      { fromPercent: 10, toPercent: 20, customers: 3 },
    ]);
    expect((await books.post(`/replay/${jobId}/promote`)).status).toBe(409);
    expect((await books.get(`/invoices/${cycles[2]?.id}`)).body).toMatchObject({ status: "final", total: "40.00" });

    const stranding = "currency: USD\nplans:\n  weekly: { period: day }\n";
    for (const { body } of [await books.post("/catalog/trials", stranding), await books.put("/catalog", stranding)]) {
      expect(body.problems).toContainEqual(expect.objectContaining({ path: "plans.weekly", line: 3 }));
    }
    expect((await books.put("/catalog?base=1", at("1.1"))).body.version).toBe(3);
    expect((await books.get("/catalog/changes")).body).toMatchObject({ from: 1, to: 3, count: 2 });
    expect((await books.get("/catalog/changes?from=2&to=3")).body.changes).toEqual([]);
    expect((await books.get("/catalog/changes?from=9")).status).toBe(404);
    expect((await books.get("/catalog/versions?order=newest&limit=1")).body.data).toMatchObject([{ version: 3 }]);
  });
});
