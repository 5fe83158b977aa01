import { describe, expect, it, onTestFinished } from "vitest";
import { parseEvent } from "../../domain/events/index.js";
import { systemClock } from "../../infra/clock.js";
import { Inbox, localHandover } from "../../services/handover/index.js";
import { Publisher, rateRecovered, startRater } from "../../services/rater/index.js";
import { startEventSink, startFactSink } from "../../services/sink/index.js";
import { readLane } from "../../store/lanes/index.js";
import { reconcile } from "../../store/reconciliation/index.js";
import { stackEnv, startMeterline } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";

const NEVER = new AbortController().signal;
const parcel = (fromOffset, nextOffset, bytes = 1) => ({ fromOffset, nextOffset, bytes, content: fromOffset });
const taken = async (inbox, offset, signal = NEVER) =>
  (await inbox.take(0, offset, signal)).map(({ content }) => content);

describe("an inbox", () => {
  it.each([
    [
      "gives what follows an offset with no gap",
      [parcel(0, 5), parcel(5, 9), parcel(9, 12), parcel(13, 20)],
      6,
      [5, 9],
    ],
    ["gives nothing where the sink must first read a gap", [parcel(7, 9)], 6, []],
    ["drops what a rater has read again", [parcel(0, 5), parcel(5, 9), parcel(3, 4)], 3, [3]],
    ["waits for nothing once the offsets have gone back", [parcel(0, 9), parcel(0, 2)], 9, []],
    ["drops its oldest when it is full", [parcel(0, 1, 4e7), parcel(1, 2, 4e7)], 0, []],
    ["gives one transaction's worth", [parcel(0, 1, 2e7), parcel(1, 2, 2e7)], 0, [0]],
  ])("%s", async (_, parcels, offset, expected) => {
    const inbox = new Inbox(systemClock);
    for (const each of parcels) inbox.receive({ partition: 0, more: true, parcel: each });
    expect(await taken(inbox, offset)).toEqual(expected);
  });

  it("waits for a parcel that is promised, until the promise is withdrawn or the sink stops", async () => {
    const inbox = new Inbox(systemClock);
    expect(await taken(inbox, 0)).toEqual([]);
    inbox.receive({ partition: 0, more: true });
    const waiting = taken(inbox, 4);
    for (const each of [parcel(0, 4), parcel(4, 6)]) inbox.receive({ partition: 0, more: true, parcel: each });
    expect(await waiting).toEqual([4]);
    expect(await taken(inbox, 6, AbortSignal.timeout(5))).toEqual([]);
    const last = taken(inbox, 6);
    inbox.receive({ partition: 0, more: false });
    expect(await last).toEqual([]);
  });

  it("waits for nothing that lies before the rater's position, or that it has given out already", async () => {
    const inbox = new Inbox({ ...systemClock, sleep: () => Promise.reject(new Error("It waits")) });
    inbox.receive({ partition: 0, more: true, fromOffset: 100 });
    expect(await taken(inbox, 99)).toEqual([]);
    inbox.receive({ partition: 0, more: true, parcel: parcel(100, 110) });
    expect([await taken(inbox, 100), await taken(inbox, 100)]).toEqual([[100], []]);
    await expect(taken(inbox, 110)).rejects.toThrow("It waits");
  });

  it("stops waiting for a rater that has gone silent", async () => {
    let waits = 0;
    const inbox = new Inbox({ ...systemClock, sleep: async () => void waits++ });
    inbox.receive({ partition: 0, more: true });
    expect([await taken(inbox, 0), await taken(inbox, 0), waits]).toEqual([[], [], 1]);
  });
});

const CATALOG = {
  currency: "USD",
  meters: { calls: { event: "call", aggregation: "count" } },
  plans: { pro: { charges: { calls: { price: { model: "unit", unitAmount: 1 } } } } },
  defaultPlan: "pro",
  invoicing: { finalize: "manual" },
};

function handover(env) {
  it("stores what the rater hands over with no reading of the topics, and reads there whatever is lost", async () => {
    const meterline = await startMeterline({ env: env(), catalog: CATALOG, roles: [] });
    const { runtime } = meterline;
    const read = { usage: 0, facts: 0 };
    const consume = (options) =>
      runtime.log.consume({
        ...options,
        handle(batch) {
          read[options.topic.split(".").at(-1)] += batch.records.length;
          return options.handle(batch);
        },
      });
    const log = new Proxy(runtime.log, { get: (own, name) => (name === "consume" ? consume : own[name].bind(own)) });
    const { handOver, inboxes } = localHandover(runtime.clock);
    let isLossy = false;
    const promised = new Set();
    function carry(handed) {
      const [[topic, notice]] = Object.entries(structuredClone(handed));
      if (notice.more) promised.add(`${topic} ${notice.partition}`);
      handOver({ [topic]: isLossy ? { partition: notice.partition, more: false } : notice });
    }
    const roles = [await startRater(runtime, { handOver: carry })];
    for (const start of [startEventSink, startFactSink]) roles.push(await start({ ...runtime, log }, { inboxes }));
    onTestFinished(async () => {
      await Promise.all(roles.map((role) => role.stop()));
      await meterline.stop();
    });
    await expect.poll(() => promised.has("usage 0"), { timeout: 30_000 }).toBe(true);

    const calls = (from, count) =>
      Array.from({ length: count }, (_, index) => ({
        id: `e${from + index}`,
        customer: `c${index % 3}`,
        type: "call",
      }));
    await meterline.send([...calls(0, 1500), "not json", ...calls(0, 10)], 0);
    expect(read).toEqual({ usage: 0, facts: 0 });
    isLossy = true;
    await meterline.send(calls(1500, 20), 0);
    expect(read).toEqual({ usage: 20, facts: 20 });
    isLossy = false;
    await meterline.send(calls(1520, 5), 0);

    expect(await reconcile(runtime, {})).toMatchObject({ balanced: true, totalCost: "1525" });
    const statuses =
      "select status, count(*), max(encode(payload, 'escape')) as payload from usage_events group by 1 order by 1";
    expect(await runtime.db.query(statuses)).toEqual([
      { status: "duplicate", count: 10, payload: null },
      { status: "rated", count: 1525, payload: null },
      { status: "rejected", count: 1, payload: "not json" },
    ]);
  });
}

it("tells the fact sink to read the topic once the rater has lost a lane", async () => {
  const meterline = await startMeterline({ catalog: CATALOG, roles: [] });
  onTestFinished(meterline.stop);
  const { runtime } = meterline;
  const { topicId, baseOffset } = await readLane(runtime.db, 0);
  const event = parseEvent({ id: "e", customer: "acme", type: "call" }, runtime.clock.nowUs());
  const arrivals = [{ lane: 0, offset: 0, arrivedUs: runtime.clock.nowUs(), event }];
  await rateRecovered(runtime, { lane: 0, arrivals, nextOffset: 1, origin: { topicId, baseOffset, offset: 0 } });
  const notices = [];
  const publisher = new Publisher(runtime, ({ facts }) => notices.push(facts));
  await publisher.sweep([0]);
  expect(notices.at(-1)).toMatchObject({ partition: 0, more: true, parcel: { fromOffset: 0, nextOffset: 1 } });
  await publisher.sweep([]);
  expect(notices.at(-1)).toEqual({ partition: 0, more: false });
});

describe("embedded", () => handover(() => undefined));
describeOnStack("on Kafka and Postgres", () => handover(stackEnv));
