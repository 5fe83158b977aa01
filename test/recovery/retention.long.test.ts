import { expect, it } from "vitest";
import { readLag } from "../../store/lanes/index.js";
import { runCli } from "../support/cli.js";
import { describeOnStack } from "../support/stack.js";
import {
  billedUnits,
  deleteRecordsBefore,
  events,
  lanes,
  openEnvironment,
  progress,
  replayOf,
  type TestEnvironment,
} from "./recovery-fixtures.js";

/** Appends, and lets one reader alone pass the records. */
async function readBy(meterline: TestEnvironment, role: "rater" | "event-sink", records, offset: number) {
  await meterline.append(records);
  const running = await meterline.run([role]);
  await expect.poll(() => progress(meterline)).toMatchObject({ [role === "rater" ? "rated" : "copied"]: offset });
  await running.stop();
}

describeOnStack("retention that passes a stored offset", () => {
  it("stops the rater, which then rates the same records from the raw table", async () => {
    const meterline = await openEnvironment();
    const [exact] = events(3, 4).map((event) => ({ ...event, quantity: "2.000000000000000001" }));
    await readBy(meterline, "event-sink", [...events(0, 3), "{broken", null, ...events(0, 1), exact], 7);
    await meterline.append(events(4, 6));
    await deleteRecordsBefore(meterline.names.usageTopic, 7);
    await meterline.run();
    await expect.poll(async () => (await readLag(meterline.runtime)).lanes[0]?.stopped).toMatch(/stored offset is 0/);
    expect(await lanes(meterline, "list")).toMatchObject({
      code: 3,
      lanes: [{ lane: 0, raterOffset: 0, stopped: { code: "retentionPassed" } }],
    });

    expect(await lanes(meterline, "recover")).toMatchObject({
      code: 0,
      lanes: [{ lane: 0, ratedFromRawTable: 7, gaps: [], resumed: true }],
    });
    await meterline.caughtUp();
    expect((await meterline.invoices())[0]?.lines[0]?.quantity).toBe("7.000000000000000001");
    expect(await meterline.db.query(`select "offset", code from verdicts order by 1`)).toEqual([
      { offset: 3, code: "malformed" },
      { offset: 4, code: "empty" },
      { offset: 5, code: "duplicate" },
    ]);
  });

  it("skips what neither reader saw only when told to, and records it", async () => {
    const meterline = await openEnvironment();
    await readBy(meterline, "event-sink", events(0, 3), 3);
    await meterline.append(events(3, 10));
    await deleteRecordsBefore(meterline.names.usageTopic, 8);
    const gap = { lane: 0, fromOffset: 3, toOffset: 8, rated: false, cause: "retentionPassed" };

    expect(await lanes(meterline, "recover")).toMatchObject({ code: 3, lanes: [{ gaps: [gap], resumed: false }] });
    expect(await progress(meterline)).toMatchObject({ rated: 3, copied: 3 });
    expect(await lanes(meterline, "recover", "--accept-loss", "ticket 12")).toMatchObject({ code: 0 });

    await meterline.run();
    await meterline.caughtUp();
    expect(await billedUnits(meterline)).toEqual({ acme: 5 });
    const { code, stdout } = await runCli(["lanes", "list"], { env: meterline.env });
    expect(stdout).toMatch(/Offsets 3 to 7 are gone, and were never rated\. Accepted at .*: ticket 12/);
    expect(code).toBe(0);
  });

  it("records that rated records have no raw copy, when it passes the event sink alone", async () => {
    const meterline = await openEnvironment();
    await readBy(meterline, "rater", events(0, 6), 6);
    await deleteRecordsBefore(meterline.names.usageTopic, 4);

    expect(await lanes(meterline, "recover", "--lane", "0", "--accept-loss", "sink was off")).toMatchObject({
      lanes: [{ gaps: [{ fromOffset: 0, toOffset: 4, rated: true }], resumed: true }],
    });
    await meterline.run();
    await meterline.caughtUp();
    expect(await billedUnits(meterline)).toEqual({ acme: 6 });
    expect(await meterline.db.query("select id from usage_events order by id")).toEqual([{ id: "e4" }, { id: "e5" }]);

    await meterline.run(["replay"]);
    const job = await replayOf(meterline, "acme");
    expect(job).toMatchObject({ status: "failed", error: expect.stringContaining("no raw copy") });
    expect(await billedUnits(meterline)).toEqual({ acme: 6 });
  });
});
