import { randomBytes } from "node:crypto";
import { afterEach, beforeEach, expect, test } from "vitest";
import type { Log } from "../../infra/log/log.js";
import { partitionFor } from "../../infra/log/partition-for.js";
import { sleep } from "../../infra/retry.js";
import { newTopic, numbered, numbersIn, range, startReader, uniqueName, until } from "./log-fixtures.js";

function gate() {
  let open: () => void;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** What every log must do. `trim` moves a partition's start, as retention does. */
export function logContract(open, trim) {
  let log: Log;
  beforeEach(async () => {
    log = await open();
  });
  afterEach(() => log.close());

  test("leaves an existing topic as it is", async () => {
    const topic = await newTopic(log, 2);
    await log.append(topic, numbered(0, 3), 1);
    const before = await log.describe(topic);
    await log.ensureTopic(topic, 5);
    expect(await log.describe(topic)).toEqual(before);
    expect(before.partitions).toEqual([
      { partition: 0, start: 0, end: 0 },
      { partition: 1, start: 0, end: 3 },
    ]);
    expect((await log.describe(await newTopic(log))).id).not.toBe(before.id);
  });

  test("returns keys, values and headers as they were given", async () => {
    const topic = await newTopic(log);
    const bytes = randomBytes(3000);
    const beforeMs = Date.now();
    await log.append(topic, [
      { key: "clé 🔑", value: "naïve", headers: { a: "1", ü: "\u0000é", empty: "" } },
      { key: null, value: null },
      { key: "", value: bytes, headers: {} },
    ]);
    const { records, nextOffset } = await log.read(topic, 0, 0, 10);
    expect(records.map(({ timestampMs, ...rest }) => rest)).toEqual([
      {
        offset: 0,
        key: Buffer.from("clé 🔑"),
        value: Buffer.from("naïve"),
        headers: { a: "1", ü: "\u0000é", empty: "" },
      },
      { offset: 1, key: null, value: null, headers: undefined },
      { offset: 2, key: Buffer.alloc(0), value: bytes, headers: undefined },
    ]);
    expect(nextOffset).toBe(3);
    expect(records[2].timestampMs).toBeGreaterThanOrEqual(beforeMs);
    expect(records[2].timestampMs).toBeLessThanOrEqual(Date.now());
  });

  test("sends a key where Java's partitioner does", async () => {
    const topic = await newTopic(log, 3);
    await log.append(topic, numbered(0, 100));
    for (const partition of range(0, 3)) {
      const expected = range(0, 100).filter((n) => partitionFor(`key-${n}`, 3) === partition);
      expect(numbersIn((await log.read(topic, partition, 0, 100)).records)).toEqual(expected);
    }
  });

  test("keeps the order of appends that are not awaited", async () => {
    const topic = await newTopic(log);
    const appends = [];
    for (const n of range(0, 100)) {
      appends.push(log.append(topic, numbered(n * 3, n * 3 + 3)));
      if (n % 10 === 9) await sleep(1);
    }
    await Promise.all(appends);
    expect(numbersIn((await log.read(topic, 0, 0, 1000)).records)).toEqual(range(0, 300));
  });

  test("takes an append far larger than a broker's request limit, and delivers it in order", async () => {
    const topic = await newTopic(log);
    const records = range(0, 1200).map((n) => ({ key: randomBytes(5000).toString("hex"), value: String(n) }));
    await log.append(topic, records);
    expect(numbersIn((await log.read(topic, 0, 0, 5000)).records)).toEqual(range(0, 1200));
    const reader = await startReader(log, topic, { maxBatchRecords: 70, before: () => sleep(5) });
    await until(reader.numbers).toEqual(range(0, 1200));
    expect(Math.max(...reader.batches.map((batch) => batch.records.length))).toBe(70);
  });

  test("tells where an append to one partition begins, however many requests it takes", async () => {
    const topic = await newTopic(log, 2);
    const large = range(0, 300).map((n) => ({ key: randomBytes(5000).toString("hex"), value: String(n) }));
    const appends = [numbered(0, 7), large, numbered(0, 1)].map((records) => log.append(topic, records, 1));
    expect(await Promise.all(appends)).toEqual([0, 7, 307]);
    expect(await log.append(topic, numbered(0, 50))).toBeUndefined();
  });

  test("delivers no batch again that a handler has taken from `next`", async () => {
    const topic = await newTopic(log);
    await log.append(topic, numbered(0, 25));
    const handled = [];
    async function handle(batch, next) {
      handled.push(numbersIn([...batch.records, ...((await next())?.records ?? [])]));
    }
    await startReader(log, topic, { maxBatchRecords: 10, handle });
    await until(() => handled).toEqual([range(0, 20), range(20, 25)]);
  });

  test.each([3, 10, 15, 30])(
    "goes on after a shortcut to offset %i, and offers it again if it fails",
    async (nextOffset) => {
      const topic = await newTopic(log);
      for (const from of [0, 10]) await log.append(topic, numbered(from, from + 10));
      const stored = new Map();
      let attempts = 0;
      async function handle() {
        if (attempts++ === 0) throw new Error("The first attempt fails");
        await log.append(topic, numbered(20, 40));
      }
      const shortcut = async (_, offset) => (offset === 2 ? { nextOffset, handle } : undefined);
      const reader = await startReader(log, topic, { stored, shortcut, maxBatchRecords: 2 });
      await until(reader.numbers).toEqual([0, 1, ...range(nextOffset, 40)]);
    },
  );

  test("reads a window that starts and ends inside an append", async () => {
    const topic = await newTopic(log);
    await log.append(topic, numbered(0, 10));
    await log.append(topic, numbered(10, 20));
    const batch = await log.read(topic, 0, 7, 5);
    expect([numbersIn(batch.records), batch.nextOffset]).toEqual([range(7, 12), 12]);
    expect(await log.read(topic, 0, 20, 5)).toEqual({ partition: 0, records: [], nextOffset: 20 });
  });

  test("refuses what does not exist, and a record past the size limit", async () => {
    const topic = await newTopic(log);
    const huge = { key: null, value: Buffer.alloc(17 * 1024 * 1024) };
    const outcomes = await Promise.allSettled([
      log.describe(uniqueName()),
      log.append(uniqueName(), numbered(0, 1)),
      log.append(topic, numbered(0, 1), 1),
      log.read(topic, 1, 0, 1),
      log.read(topic, 0, 1, 1),
      log.append(topic, [huge]),
    ]);
    expect(outcomes.map((outcome) => outcome.reason?.code)).toEqual([
      "unknownTopic",
      "unknownTopic",
      "unknownPartition",
      "unknownPartition",
      "offsetOutOfRange",
      "recordTooLarge",
    ]);
  });

  test("a malformed record fails its own append and no other", async () => {
    const topic = await newTopic(log);
    const malformed = [{ key: null, value: "x", headers: { missing: undefined } }];
    const appends = [numbered(0, 2), malformed, numbered(2, 4)].map((records) => log.append(topic, records));
    expect((await Promise.allSettled(appends)).map(({ status }) => status)).toEqual([
      "fulfilled",
      "rejected",
      "fulfilled",
    ]);
    expect(numbersIn((await log.read(topic, 0, 0, 10)).records)).toEqual(range(0, 4));
  });

  test("finds the first offset at a time, or the end", async () => {
    const topic = await newTopic(log, 2);
    await log.append(topic, numbered(0, 4), 0);
    await log.append(topic, numbered(0, 2), 1);
    await sleep(5);
    await log.append(topic, numbered(4, 6), 0);
    const [{ timestampMs }] = (await log.read(topic, 0, 4, 1)).records;
    expect(Object.fromEntries(await log.offsetsAt(topic, timestampMs))).toEqual({ 0: 4, 1: 2 });
    expect(Object.fromEntries(await log.offsetsAt(topic, -1))).toEqual({ 0: 0, 1: 0 });
  });

  test("starts from the stored position, even when the group has been further", async () => {
    const topic = await newTopic(log);
    await log.append(topic, numbered(0, 10));
    const first = await startReader(log, topic);
    await until(first.numbers).toEqual(range(0, 10));
    await first.consumer.stop();
    first.stored.set(0, { ...first.stored.get(0), offset: 4 });
    const second = await startReader(log, topic, { group: first.group, stored: first.stored });
    await until(second.numbers).toEqual(range(4, 10));
    await log.append(topic, numbered(10, 12));
    await until(second.numbers).toEqual(range(4, 12));
  });

  test("retries a failing partition from its position while the others go on", async () => {
    const topic = await newTopic(log, 3);
    let failures = 0;
    let broken = true;
    const before = ({ partition }) => {
      if (partition === 2 || !broken) return;
      failures++;
      throw new TypeError("a bug in a handler");
    };
    const reader = await startReader(log, topic, { before });
    for (const partition of range(0, 3)) await log.append(topic, numbered(0, 5), partition);
    await until(() => [reader.numbers(2), failures > 4]).toEqual([range(0, 5), true]);
    broken = false;
    await until(() => [reader.numbers(0), reader.numbers(1)]).toEqual([range(0, 5), range(0, 5)]);
    expect(reader.starts.length).toBe(3 + failures);
  });

  test("overlaps two handlers, never on one partition, and a stuck one holds up no other", async () => {
    const topic = await newTopic(log, 4);
    for (const partition of range(0, 4)) await log.append(topic, numbered(0, 20), partition);
    const stuck = gate();
    const inHand = [];
    const overlaps = new Set();
    const before = async ({ partition }) => {
      inHand.push(partition);
      overlaps.add(`${inHand.length} calls on ${new Set(inHand).size} partitions`);
      await (partition === 0 ? stuck.opened : sleep(2));
      inHand.splice(inHand.indexOf(partition), 1);
    };
    const reader = await startReader(log, topic, { before, maxBatchRecords: 5 });
    await until(() => reader.numbers().length).toBe(60);
    stuck.open();
    await until(() => reader.numbers(0)).toEqual(range(0, 20));
    expect([...overlaps].sort()).toEqual(["1 calls on 1 partitions", "2 calls on 2 partitions"]);
  });

  test("stops at a position that it cannot read, and starts again from one that it can", async () => {
    const topic = await newTopic(log, 4);
    for (const partition of range(0, 4)) await log.append(topic, numbered(0, 10), partition);
    await trim(log, topic, 0, 6);
    const { id: topicId, partitions } = await log.describe(topic);
    expect(partitions[0]).toEqual({ partition: 0, start: 6, end: 10 });
    const stored = new Map([
      [0, { offset: 5, topicId }],
      [1, { offset: 11, topicId }],
      [2, { offset: 0, topicId: "another" }],
    ]);
    const reader = await startReader(log, topic, { stored });
    await until(() => reader.numbers(3)).toEqual(range(0, 10));
    await until(() => reader.stops.toSorted((a, b) => a.partition - b.partition)).toEqual([
      { partition: 0, code: "offsetOutOfRange" },
      { partition: 1, code: "offsetOutOfRange" },
      { partition: 2, code: "topicRecreated" },
    ]);
    expect(reader.starts).toEqual([3]);
    stored.set(0, { offset: 6, topicId });
    await until(() => reader.numbers(0)).toEqual(range(6, 10));
    expect([reader.numbers(1), reader.numbers(2), reader.starts, reader.stops.length]).toEqual([[], [], [3, 0], 3]);
  });

  test("stops when retention overtakes a running reader", async () => {
    const topic = await newTopic(log);
    await log.append(
      topic,
      range(0, 60).map((n) => ({ key: randomBytes(100_000).toString("base64"), value: String(n) })),
    );
    const stuck = gate();
    const reader = await startReader(log, topic, { maxBatchRecords: 1, before: () => stuck.opened });
    await until(() => reader.starts).toEqual([0]);
    await sleep(300); // an unbounded prefetch would have all 8 MB by now
    await trim(log, topic, 0, 59);
    stuck.open();
    await until(() => reader.stops).toEqual([{ partition: 0, code: "offsetOutOfRange" }]);
    expect(reader.numbers()).toEqual(range(0, reader.stored.get(0).offset));
  });

  test("shares partitions in a group, and hands each record to one member", async () => {
    const topic = await newTopic(log, 4);
    const first = await startReader(log, topic, { before: () => sleep(10) });
    await until(first.consumer.assigned).toEqual([0, 1, 2, 3]);
    let sent = 0;
    let sending = true;
    const sender = (async () => {
      for (; sending; sent += 20, await sleep(20)) await log.append(topic, numbered(sent, sent + 20));
    })();
    const second = await startReader(log, topic, { group: first.group, stored: first.stored });
    await until(() => [first.consumer.assigned().length, second.consumer.assigned().length]).toEqual([2, 2]);
    await until(() => second.batches.length).toBeGreaterThan(0);
    await first.consumer.stop();
    await until(second.consumer.assigned).toEqual([0, 1, 2, 3]);
    sending = false;
    await sender;
    await until(() => [...first.numbers(), ...second.numbers()].sort((a, b) => a - b)).toEqual(range(0, sent));
    expect(first.consumer.assigned()).toEqual([]);
  });

  test("stop waits for the batch in hand, and only then can the group be deleted", async () => {
    const topic = await newTopic(log);
    await log.append(topic, numbered(0, 4));
    const [entered, stuck] = [gate(), gate()];
    const before = () => {
      entered.open();
      return stuck.opened;
    };
    const reader = await startReader(log, topic, { before, maxBatchRecords: 2 });
    await entered.opened;
    await expect(log.deleteGroup(reader.group)).rejects.toMatchObject({ code: "groupNotEmpty" });
    const stopping = reader.consumer.stop().then(() => reader.numbers());
    await sleep(50);
    stuck.open();
    expect(await stopping).toEqual([0, 1]);
    await log.deleteGroup(reader.group);
    await log.deleteGroup(uniqueName());
  });

  test("a consumer waits for its topic to be created", async () => {
    const topic = uniqueName();
    const reader = await startReader(log, topic);
    await log.ensureTopic(topic, 1);
    await log.append(topic, numbered(0, 2));
    await until(reader.numbers).toEqual([0, 1]);
  });
}
