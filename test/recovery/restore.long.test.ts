import { expect, it } from "vitest";
import { recoverDatabase } from "../../services/recovery/index.js";
import { prepareEnvironment } from "../../services/runtime/index.js";
import { changeAccounts } from "../../store/accounts/index.js";
import { readLag } from "../../store/lanes/index.js";
import { readHalt } from "../../store/recovery/index.js";
import { backUp } from "../ledger/backups.js";
import { storedEvents } from "../support/history.js";
import { describeOnStack, describeWithPrograms, stack } from "../support/stack.js";
import {
  billedUnits,
  events,
  factsOnTopic,
  lanes,
  openEnvironment,
  progress,
  recreateTopic,
  type TestEnvironment,
} from "./recovery-fixtures.js";

/** Three events are in the backup. Four more were rated and published before the database was lost. */
async function restoredEnvironment() {
  const meterline = await openEnvironment();
  const running = await meterline.run();
  await meterline.send(events(0, 3));
  const restore = await backUp(stack.databaseUrl, meterline.names.schema);
  await meterline.send(events(3, 7));
  await running.stop();
  await restore();
  return { ...meterline, restore };
}

const haltCode = async ({ db }: TestEnvironment) => (await readHalt(db)).halt?.code;
const change = ({ runtime, db }: TestEnvironment) =>
  db.transaction((tx) => changeAccounts(runtime, tx, { customers: ["acme"] }, () => undefined));
const positions = (facts) => facts.map(({ epoch, sequence }) => `${epoch}.${sequence}`).join(" ");

describeOnStack("a database restored from an older backup", () =>
  describeWithPrograms(["pg_dump", "psql"], "with pg_dump", () => {
    it("stops before it rates, and goes on in a new epoch", async () => {
      const meterline = await restoredEnvironment();
      await meterline.run(["rater", "event-sink"]);
      await expect.poll(() => haltCode(meterline)).toBe("databaseRestored");
      await meterline.run(["fact-sink"]);
      const listed = await lanes(meterline, "list");
      expect(listed).toMatchObject({ code: 3, epoch: 1, lanes: [{ raterOffset: 3 }] });
      expect(listed.lanes[0].stopped.message).toMatch(/holds fact 7 of lane 0 in epoch 1.* at fact 3 in epoch 1/);
      expect(await billedUnits(meterline)).toEqual({ acme: 3 });

      expect(await lanes(meterline, "new-epoch")).toMatchObject({
        code: 0,
        epoch: 2,
        lanes: [{ lane: 0, afterSequence: 3 }],
      });
      await meterline.send(events(7, 8));
      expect(await billedUnits(meterline)).toEqual({ acme: 8 });
      expect(await storedEvents(meterline.runtime.db)).toHaveLength(8);
      expect(positions(await factsOnTopic(meterline))).toMatch(/^1.1 1.2 1.3 1.4 1.5 1.6 1.7 2.4 .*2.8$/);
      expect(await meterline.db.query("select epoch, lane, after_sequence from epochs")).toEqual([
        { epoch: 2, lane: 0, after_sequence: 3 },
      ]);
    });

    it("is seen by the fact sink alone, which stores none of the lost facts", async () => {
      const meterline = await restoredEnvironment();
      await meterline.run(["fact-sink"]);
      await expect.poll(() => haltCode(meterline)).toBe("databaseRestored");
      expect(await billedUnits(meterline)).toEqual({ acme: 3 });
    });

    it("refuses every change from the start of a process, and never uses an epoch twice", async () => {
      const meterline = await restoredEnvironment();
      await prepareEnvironment(meterline.runtime);
      await expect(change(meterline)).rejects.toMatchObject({ code: "databaseRestored" });
      await recoverDatabase(meterline.runtime);
      const running = await meterline.run();
      await meterline.caughtUp();
      await running.stop();

      await meterline.restore();
      await prepareEnvironment(meterline.runtime);
      expect(await recoverDatabase(meterline.runtime)).toMatchObject({ epoch: 3 });
    });

    it("skips nothing when it happens under running roles", async () => {
      const meterline = await openEnvironment();
      await meterline.run();
      await meterline.send(events(0, 3));
      const restore = await backUp(stack.databaseUrl, meterline.names.schema);
      await meterline.send(events(3, 7));
      await restore();
      await meterline.append(events(7, 9));
      await expect.poll(() => haltCode(meterline)).toBe("databaseRestored");
      expect(await progress(meterline)).toMatchObject({ rated: 3, issued: 3 });

      await recoverDatabase(meterline.runtime);
      await meterline.caughtUp();
      expect(await billedUnits(meterline)).toEqual({ acme: 9 });
      expect(await storedEvents(meterline.runtime.db)).toHaveLength(9);
    });

    it("needs --force where the facts topic cannot show it", async () => {
      const meterline = await restoredEnvironment();
      await recreateTopic(meterline, meterline.names.factsTopic);
      await expect(recoverDatabase(meterline.runtime)).rejects.toMatchObject({ code: "notRestored" });
      expect(await lanes(meterline, "new-epoch", "--force")).toMatchObject({ code: 0, epoch: 2 });
    });
  }),
);

describeOnStack("a newer database schema", () => {
  it("stops running roles and every change, and refuses a start", async () => {
    const meterline = await openEnvironment();
    await meterline.run();
    await meterline.send(events(0, 2));
    await meterline.db.query("insert into kysely_migration values ('9999-future', '2100-01-01')");
    await meterline.append(events(2, 4));

    await expect(change(meterline)).rejects.toMatchObject({ code: "newerSchema" });
    expect((await readLag(meterline.runtime)).lanes[0]?.stopped).toMatch(/newer Meterline/);
    expect(await lanes(meterline, "list")).toMatchObject({ code: 1, stderr: expect.stringContaining("9999-future") });
    expect(await progress(meterline)).toEqual({ rated: 2, copied: 2, issued: 2 });

    await meterline.db.query("delete from kysely_migration where name = '9999-future'");
    await meterline.caughtUp();
    expect(await billedUnits(meterline)).toEqual({ acme: 4 });
  });
});
