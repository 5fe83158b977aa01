import { expect, it } from "vitest";
import { startApi } from "../../services/api/index.js";
import { readBarrier } from "../../store/invoicing/index.js";
import { readHealth } from "../../store/operations/index.js";
import { controlJob, heldCustomers, queueJob, replaysSettled } from "../../store/replay/index.js";
import { openTransaction } from "../log/kafka-mishaps.js";
import {
  billedUnits,
  CATALOG,
  events,
  openEnvironment,
  recreateTopic,
  type TestEnvironment,
  untilTestEnds,
} from "../recovery/recovery-fixtures.js";
import { apiClient } from "../support/api.js";
import { describeOnStack, stack } from "../support/stack.js";
import { addSource, holdUp, recover, withSources } from "./barrier-fixtures.js";

const asJson = (values: readonly object[]) => values.map((value) => JSON.stringify(value));
const totals = async ({ invoices }: TestEnvironment) =>
  (await invoices()).map(({ status, total }) => `${status} ${total}`);

/** Usage from before an account was made is an import, whose period would wait for a request. */
const makeDue = ({ db }: TestEnvironment) => db.query("update periods set closes_by_itself = true");

async function apiOf({ runtime }: TestEnvironment) {
  const { url } = untilTestEnds(await startApi(runtime, { host: "127.0.0.1", port: 0, operationsOnly: true }));
  const { get } = apiClient(url);
  return {
    health: async () => (await get("/health", { key: null })).body,
    metric: async (name: string) => Number((await get("/metrics")).body.match(`\nmeterline_${name}{.*} (.*)`)?.[1]),
  };
}

describeOnStack("another producer's transaction", () => {
  it.each([
    ["commit", "final 1002.00"],
    ["abort", "final 1001.00"],
  ] as const)("holds the close until its %s", async (ending, invoice) => {
    const meterline = await openEnvironment();
    const { health } = await apiOf(meterline);
    await meterline.run();
    await meterline.send(events(0, 1));
    await makeDue(meterline);
    const transaction = await openTransaction(stack.kafkaBrokers, meterline.names.usageTopic, 0, asJson(events(1, 2)));
    await meterline.append([{ ...events(2, 3)[0], quantity: 1000 }]);
    await meterline.run(["invoicer"]);
    expect(await health()).toMatchObject({
      lag: 2,
      waiting: { invoices: 1, reasons: [expect.stringContaining("a transaction open from offset 1")] },
    });
    expect(await totals(meterline)).toEqual(["draft 1.00"]);

    await transaction[ending]();
    await expect.poll(() => totals(meterline)).toEqual([invoice]);
    await expect.poll(health).toEqual({ status: "ok", lag: 0 });
  });

  it("holds it on a source's topic too, and not once only aborted records and markers are left", async () => {
    const meterline = await openEnvironment();
    const { topic, write } = await addSource(meterline);
    await meterline.run(["ingest", "rater", "event-sink", "fact-sink"]);
    const transaction = await openTransaction(stack.kafkaBrokers, topic, 0, asJson(events(0, 1)));
    await write(events(1, 3));
    expect(await holdUp(meterline)).toMatch(/Source gateway .* transaction open from offset 0/);
    await transaction.abort();
    await expect.poll(async () => (await meterline.runtime.log.describe(topic)).partitions[0].end).toBe(4);
    await expect.poll(() => holdUp(meterline)).toBe("");
    expect(await billedUnits(meterline)).toEqual({ acme: 2 });
  });
});

describeOnStack("the barrier", () => {
  it("follows a source's records through every stage, and is not moved by later ones", async () => {
    const meterline = await openEnvironment();
    const { health, metric } = await apiOf(meterline);
    const { write } = await addSource(meterline);
    await write(events(0, 3));
    const barrier = await readBarrier(meterline.runtime);
    const reason = () => holdUp(meterline, barrier);
    expect(await reason()).toBe("Source gateway has read partition 0 up to offset 0 of 3");
    expect(await health()).toEqual({ status: "ok", lag: 3 });
    meterline.setTime(new Date(Date.now() + 600_000).toISOString());
    expect(await metric("source_lag_records")).toBe(3);
    expect(await metric("source_lag_seconds")).toBeGreaterThan(599);

    const ingest = await meterline.run(["ingest"]);
    await expect.poll(reason).toMatch(/^The rater is at offset 0 and the event sink at 0 .* up to 3$/);
    await ingest.stop();
    await write(events(3, 4));
    const rater = await meterline.run(["rater"]);
    await expect.poll(reason).toMatch(/rater is at offset 3 and the event sink at 0/);
    await rater.stop();
    await meterline.append(events(4, 5));
    await meterline.run(["event-sink"]);
    await expect.poll(reason).toBe("The fact sink has stored 0 of the 3 facts of lane 0");
    const sink = await meterline.run(["fact-sink"]);
    await expect.poll(() => billedUnits(meterline)).toEqual({ acme: 3 });
    await sink.stop();
    await meterline.run(["rater"]);
    await expect.poll(() => holdUp(meterline)).toMatch(/^Source gateway [^\n]*$/);
    expect(await reason()).toBe("");
  });

  it("waits for a source that cannot be read, until the catalog is mended", async () => {
    const meterline = await openEnvironment();
    const { health, metric } = await apiOf(meterline);
    await meterline.run();
    await meterline.send(events(0, 1));
    await makeDue(meterline);
    const barrier = await readBarrier(meterline.runtime);
    for (const [topic, why] of [
      ["api-lgos", "the topic api-lgos does not exist"],
      [meterline.names.factsTopic, `${meterline.names.factsTopic} is Meterline's own topic`],
    ]) {
      await meterline.apply(withSources(topic));
      const problems = [`Source gateway cannot be read: ${why}`];
      expect(await holdUp(meterline, barrier)).toBe(problems[0]);
      expect(await health()).toMatchObject({
        status: "stopped",
        stoppedSources: ["gateway"],
        problems,
        waiting: { invoices: 1, reasons: problems },
      });
    }
    expect([await metric("stopped_sources"), await metric("due_invoices")]).toEqual([1, 1]);
    await meterline.apply(withSources("not-made-yet", { gateway: { startAt: "2099-01-01" } }));
    expect(await holdUp(meterline, barrier)).toBe("");
    await meterline.apply(CATALOG);
    expect(await holdUp(meterline, barrier)).toBe("");
  });

  it("is held by a replay of everyone, while a customer's replay holds that customer and a dry run nobody", async () => {
    const meterline = await openEnvironment();
    const { runtime, db } = meterline;
    const { health, metric } = await apiOf(meterline);
    await meterline.run();
    await meterline.send([...events(0, 2), ...events(0, 1, "bolt"), ...events(0, 1, "core")]);
    await makeDue(meterline);
    const queue = (request) => queueJob(db, request, null, runtime.clock.nowUs());
    const held = async () => (await heldCustomers(db)).map(({ customer }) => customer).sort();
    await queue({ dryRun: true });
    await queue({ customer: "core", dryRun: true });
    await queue({ voids: events(0, 2).map(({ id }) => ({ id, customer: "acme", source: "", type: "use" })) });
    const ofBolt = await queue({ customer: "bolt" });
    expect([await holdUp(meterline), await held()]).toEqual(["", ["acme", "bolt"]]);
    const { lag, waiting } = await health();
    expect([lag, await metric("pending_replays")]).toEqual([2, 2]);
    expect(waiting.reasons).toContain(`Replay ${ofBolt} is queued (1 customer)`);
    const invoicer = await meterline.run(["invoicer"]);
    const final = async () => (await meterline.invoices()).filter(({ status }) => status === "final");
    await expect.poll(final).toMatchObject([{ customer: "core" }]);
    await invoicer.stop();
    await controlJob(runtime, ofBolt, "cancel");
    expect(await held()).toEqual(["acme"]);

    const earlier = await readBarrier(runtime);
    const ofAll = await queue({});
    expect([await holdUp(meterline, earlier), await holdUp(meterline)]).toEqual(["", expect.stringContaining(ofAll)]);
    await meterline.run(["replay"]);
    await replaysSettled(runtime);
    await expect.poll(() => holdUp(meterline)).toBe("");
    expect(await held()).toEqual([]);
    await meterline.run(["invoicer"]);
    await expect.poll(async () => (await totals(meterline)).sort()).toEqual(["final 0.00", "final 1.00", "final 1.00"]);
  });

  it("waits while a topic that was created again is empty, and moves to it once the lane is recovered", async () => {
    const meterline = await openEnvironment();
    const running = await meterline.run();
    await meterline.send(events(0, 2));
    await running.stop();
    await meterline.append(events(2, 9));
    const barrier = await readBarrier(meterline.runtime);
    await recreateTopic(meterline, meterline.names.usageTopic);
    expect(await holdUp(meterline)).toMatch(/Lane 0 has stopped: .* created again/);
    expect(await readHealth(meterline.runtime)).toMatchObject({ status: "stopped", stoppedLanes: [0] });
    await meterline.append(events(2, 4));
    await recover(meterline, "a test");
    expect(await holdUp(meterline, barrier)).toMatch(/must be read up to 4$/);
    await meterline.run();
    await expect.poll(() => holdUp(meterline, barrier)).toBe("");
  });
});
