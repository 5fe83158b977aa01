import { afterAll, beforeAll, expect, it } from "vitest";
import type { Runtime } from "../../services/runtime/index.js";
import { startRoles } from "../../services/serve/index.js";
import { reconcile } from "../../store/reconciliation/index.js";
import { runByHand } from "../history/by-hand.js";
import { runCli } from "../support/cli.js";
import { stackEnv, startMeterline } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";
import { CATALOG, call, promoted, startWithBooks } from "./reconciliation-fixtures.js";

const JANUARY = "2025-01-01T00:00:00Z";

/** Reconciles books that are damaged inside a transaction, which is then rolled back. */
async function reconcileAfter(runtime: Runtime, damage: string) {
  const undo = await runtime.db
    .transaction(async (tx) => {
      expect(await runByHand(tx, `${damage} returning 1`)).not.toEqual([]);
      const db = { ...runtime.db, transaction: (work) => work(tx) } as Runtime["db"];
      throw await reconcile({ ...runtime, db }, {});
    })
    .catch((thrown) => thrown);
  if (undo instanceof Error) throw undo;
  return undo as Awaited<ReturnType<typeof reconcile>>;
}

describeOnStack("reconciliation", () => {
  let meterline: Awaited<ReturnType<typeof startWithBooks>>;
  beforeAll(async () => {
    meterline = await startWithBooks();
  });
  afterAll(() => meterline.stop());
  const report = async (query = "") => (await meterline.get(`/reconciliation?${query}`)).body;

  it("counts every record and every cent", async () => {
    expect(await report()).toMatchObject({
      balanced: true,
      complete: true,
      lag: 0,
      events: { read: 10, rated: 7, unrated: 1, duplicate: 1, rejected: 1 },
      rawQuantity: "63",
      // January 11 × 1.005 + 14 + 4 + a fee of 5, February 4 × 1.005 + 12, and bolt 2 × 1.005 + 8.
      totalCost: "60.085",
      walletDebitAmount: "10",
      accruedAmount: "50.085",
      checked: { periods: 3, invoices: 1 },
      deltaExplanation: { notRated: -3, furtherLines: 6, ratedByReplay: 0, unratedByReplay: 0 },
    });
  });

  it.each([
    ["customer=bolt", 1, "10.01"],
    ["eventCode=upload", 1, "4"],
    ["from=2025-02-01T00:00:00Z&to=2025-03-01T00:00:00Z", 1, "16.02"],
    ["from=2025-01-11&to=2025-01-12", 0, "0"],
  ])("narrows to %s", async (query, read, totalCost) => {
    expect(await report(query)).toMatchObject({ balanced: true, events: { read }, totalCost });
  });

  it.each(["from=soon", "from=2025-02-01&to=2025-01-01", "customer="])("refuses %s", async (query) => {
    expect(await report(query)).toMatchObject({ status: 400, code: "invalidRequest" });
  });

  it("refuses a customer that does not exist", async () => {
    expect(await report("customer=nobody")).toMatchObject({ status: 404, detail: "There is no customer nobody" });
    const { code, stderr } = await runCli(["reconcile", "--customer", "nobody"], { env: meterline.env });
    expect([code, stderr]).toEqual([1, expect.stringContaining("There is no customer nobody")]);
  });

  it("gives the same report whatever the size of its pages", async () => {
    expect(await reconcile(meterline.runtime, {}, 1)).toEqual(await reconcile(meterline.runtime, {}));
  });

  it("fails the command, and gives a replay that mends the books", async () => {
    await meterline.runtime.db.transaction(async (tx) => {
      await runByHand(tx, "update raw_events set quantity = 50 where id_text = 'u1'");
    });
    const { code, stdout } = await runCli(["reconcile"], { env: meterline.env });
    expect([code, stdout]).toEqual([3, expect.stringContaining("The raw events' quantity: 50; the facts': 40")]);
    await promoted(meterline, "/replay", (await report()).discrepancies[0].replay);
    expect(await report()).toMatchObject({ balanced: true, totalCost: "61.085", replayedFactCount: 2 });
  });

  it("balances after a void, and adds no two currencies", async () => {
    await promoted(meterline, "/events/void", {
      events: [{ customer: "acme", type: "call", id: "e2" }],
      reason: "test",
    });
    await meterline.post("/customers/kyoto/subscriptions", { plan: "yen", start: JANUARY });
    await meterline.send([call("k1", 3, { customer: "kyoto" })]);
    expect(await report()).toMatchObject({
      discrepancies: [],
      totalCost: null,
      byCurrency: { JPY: { totalCost: "31.5" }, USD: { totalCost: "46.05" } },
      deltaExplanation: { unratedByReplay: 1, furtherLines: 6 },
    });
  });
});

describeOnStack("reconciliation under traffic", () => {
  it("judges what both sinks have caught up with, and raises no false alarm", async () => {
    const meterline = await startMeterline({ env: stackEnv(), catalog: CATALOG, roles: ["rater"] });
    const { runtime } = meterline;
    let id = 0;
    const more = (customer: string, lane: number) =>
      meterline.append(
        Array.from({ length: 10 }, () => call(`e${id++}`, (id * 37) % 101, { customer })),
        lane,
      );
    const traffic = () => Promise.all([more("acme", 0), more("split", 0), more("split", 1)]);
    const position = async (sql: string) => Number((await runtime.db.query<{ sum: string }>(sql))[0]?.sum);
    const rated = () => position("select sum(next_offset) from lanes");
    const eventSink = () => position("select sum(position) from cursors where name = 'eventSink'");
    const stored = async () => (await position("select sum(position) from cursors where name = 'stored'")) / 2;
    let sinks = await startRoles(runtime, ["event-sink", "fact-sink"]);
    try {
      await traffic();
      await meterline.caughtUp();
      for (const [running, progress] of [
        ["event-sink", eventSink],
        ["fact-sink", stored],
      ] as const) {
        await sinks.stop();
        sinks = await startRoles(runtime, [running]);
        await traffic();
        await expect.poll(async () => [await rated(), await progress()], { timeout: 60_000 }).toEqual([id, id]);
        expect(await reconcile(runtime, {})).toMatchObject({
          discrepancies: [],
          complete: false,
          events: { read: id - 30 },
          checked: { periods: 1 },
          leftOut: { periods: [{ customer: "split" }] },
        });
      }
      const damaged = await reconcileAfter(runtime, "update raw_events set quantity = 1000 where id_text = 'e0'");
      expect(damaged.discrepancies.map(({ code }) => code)).toEqual(["quantityMismatch", "quantityMismatch"]);

      await sinks.stop();
      sinks = await startRoles(runtime, ["event-sink", "fact-sink"]);
      for (let round = 0; round < 15; round++) {
        await traffic();
        expect((await reconcile(runtime, {})).discrepancies).toEqual([]);
      }
    } finally {
      await sinks.stop();
      await meterline.stop();
    }
  });

  it("reports a repeat outside the dedup window", async () => {
    const meterline = await startMeterline({ env: stackEnv({ METERLINE_DEDUP_WINDOW_DAYS: "1" }), catalog: CATALOG });
    try {
      await meterline.send([call("old", 1)]);
      await meterline.runtime.db.query("delete from dedup_keys");
      await meterline.send([call("old", 1, { time: undefined })]);
      expect(await reconcile(meterline.runtime, { from: Date.UTC(2025, 5) * 1000 })).toMatchObject({
        balanced: true,
        repeats: { count: 1, latest: [{ id: "old", records: 2, rated: 1 }] },
      });
    } finally {
      await meterline.stop();
    }
  });
});
