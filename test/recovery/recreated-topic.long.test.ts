import { expect, it } from "vitest";
import { rateRecovered } from "../../services/rater/index.js";
import { obstacles, readBarrier } from "../../store/invoicing/index.js";
import { readLag, readLane } from "../../store/lanes/index.js";
import { recoverLanes } from "../../store/recovery/index.js";
import { describeOnStack } from "../support/stack.js";
import {
  billedUnits,
  deleteTopic,
  events,
  factsOnTopic,
  lanes,
  openEnvironment,
  progress,
  recreateTopic,
  type TestEnvironment,
} from "./recovery-fixtures.js";

const recover = ({ runtime }: TestEnvironment) =>
  recoverLanes(runtime, { acceptLoss: "a test", rate: (batch) => rateRecovered(runtime, batch) });

describeOnStack("a topic that is created again", () => {
  it("stops the usage lane, whose offsets then go on from where they were", async () => {
    const meterline = await openEnvironment();
    const { runtime, names } = meterline;
    await meterline.run();
    await meterline.send(events(0, 5));
    await recreateTopic(meterline, names.usageTopic);
    await meterline.append(events(3, 10));
    await expect.poll(async () => (await readLag(runtime)).lanes[0]?.stopped).toMatch(/created again/);
    expect(await obstacles(runtime, await readBarrier(runtime))).toEqual([expect.stringMatching(/created again/)]);

    const gaps = [{ fromOffset: 5, toOffset: null, rated: false, cause: "topicRecreated" }];
    expect(await lanes(meterline, "recover")).toMatchObject({ code: 3, lanes: [{ gaps, resumed: false }] });
    await recover(meterline);
    await expect.poll(async () => (await readLag(runtime)).lag).toBe(0);

    expect(await billedUnits(meterline)).toEqual({ acme: 10 });
    const stored = await meterline.db.query<object>(`select "offset", id, status from usage_events order by 1`);
    expect(stored).toEqual(
      [...events(0, 5), ...events(3, 10)].map(({ id }, offset) => ({
        offset,
        id,
        status: offset === 5 || offset === 6 ? "duplicate" : "rated",
      })),
    );
    expect((await runtime.log.describe(names.usageTopic)).partitions).toEqual([{ partition: 0, start: 5, end: 12 }]);
    expect(await runtime.log.offsetsAt(names.usageTopic, 0)).toEqual(new Map([[0, 5]]));
    const { records, nextOffset } = await runtime.log.read(names.usageTopic, 0, 11, 10);
    expect([records[0]?.offset, JSON.parse(String(records[0]?.value)).id, nextOffset]).toEqual([11, "e9", 12]);
    await expect(runtime.log.read(names.usageTopic, 0, 3, 10)).rejects.toMatchObject({ code: "offsetOutOfRange" });
  });

  it("rates what only the raw table has of the old topic, and refuses a batch that a frozen worker read from it", async () => {
    const meterline = await openEnvironment();
    const sink = await meterline.run(["event-sink"]);
    await meterline.append(events(0, 4));
    await expect.poll(() => progress(meterline)).toMatchObject({ copied: 4 });
    await sink.stop();
    const origin = { ...(await readLane(meterline.db, 0)), offset: 0 };
    await recreateTopic(meterline, meterline.names.usageTopic);

    expect(await recover(meterline)).toMatchObject([{ ratedFromRawTable: 4, resumed: true }]);
    await expect(
      rateRecovered(meterline.runtime, { lane: 0, arrivals: [], nextOffset: 6, origin }),
    ).rejects.toMatchObject({ code: "staleBatch" });
    await meterline.run();
    await meterline.send(events(4, 6));
    expect(await billedUnits(meterline)).toEqual({ acme: 6 });
  });

  it("is refused with fewer partitions than there are lanes", async () => {
    const meterline = await openEnvironment({ METERLINE_PARTITIONS: "2" });
    await recreateTopic(meterline, meterline.names.usageTopic, 1);
    await expect(recover(meterline)).rejects.toMatchObject({ code: "tooFewPartitions" });
  });

  it("reads a partition again whose end has fallen below the stored offset", async () => {
    const meterline = await openEnvironment();
    const running = await meterline.run();
    await meterline.send(events(0, 3));
    await running.stop();
    await meterline.db.query("update lanes set next_offset = 9");
    await meterline.db.query("update cursors set position = 9 where name = 'eventSink'");
    await meterline.append(events(3, 5));

    expect(await recover(meterline)).toMatchObject([{ cause: "topicTruncated", resumed: true }]);
    await meterline.run();
    await meterline.caughtUp();
    expect(await billedUnits(meterline)).toEqual({ acme: 5 });
  });

  it("heals by itself when it is the facts topic", async () => {
    const meterline = await openEnvironment();
    await meterline.run(["rater", "event-sink"]);
    const sink = await meterline.run(["fact-sink"]);
    await meterline.send(events(0, 3));
    await sink.stop();
    await meterline.append(events(3, 6));
    await expect.poll(async () => (await factsOnTopic(meterline)).length).toBe(6);
    await deleteTopic(meterline.names.factsTopic);
    await meterline.append(events(6, 8));
    await expect.poll(() => progress(meterline)).toMatchObject({ issued: 8 });

    await meterline.runtime.log.ensureTopic(meterline.names.factsTopic, 1);
    await meterline.run(["fact-sink"]);
    await meterline.send(events(8, 9));
    expect(await billedUnits(meterline)).toEqual({ acme: 9 });
    expect((await factsOnTopic(meterline)).map((fact) => fact.sequence)).toEqual([7, 8, 9]);
  });
});
