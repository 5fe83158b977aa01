import { expect, it } from "vitest";
import { readLaneReport } from "../../store/recovery/index.js";
import { RATING } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";
import { billedUnits, events, openEnvironment, progress, replayOf } from "./recovery-fixtures.js";

const refuse = (table: string, when: string, sqlState: string) => [
  `create function refuse() returns trigger language plpgsql as $$
   begin
     perform nextval('refusals');
     raise exception 'refused' using errcode = '${sqlState}';
   end $$`,
  "create sequence refusals",
  `create trigger refuse before insert or update on ${table} for each row when (${when}) execute function refuse()`,
];
const BAD_LINES = "period_id in (select id from periods where customer = 'bad')";

describeOnStack("an account that cannot be rated", () => {
  it.each([
    ["the rules throw", ["update periods set pinned_version = 9, pinned_at = end_at where customer = 'bad'"]],
    ["its stored state is corrupt", [`update lines set state = '[1,' where ${BAD_LINES}`]],
    ["Postgres refuses its data", refuse("lines", "new.quantity = 7", "22003")],
  ])("is set aside when %s, and its lane goes on", async (_, damage) => {
    const meterline = await openEnvironment();
    const first = await meterline.run();
    await meterline.send([...events(0, 5, "bad"), ...events(0, 1, "a")]);
    await first.stop();
    for (const statement of damage) await meterline.db.query(statement);

    await meterline.append([...events(1, 2, "a"), ...events(5, 7, "bad"), ...events(0, 1, "b"), ...events(0, 1, "c")]);
    await meterline.run();
    await meterline.caughtUp();
    await meterline.send([...events(7, 8, "bad"), ...events(2, 3, "a")]);

    expect(await billedUnits(meterline)).toEqual({ a: 3, b: 1, c: 1, bad: 5 });
    expect(await meterline.db.query("select customer from accounts where set_aside is not null")).toEqual([
      { customer: "bad" },
    ]);
    expect(
      await meterline.db.query("select id, reason from usage_events where status = 'unrated' order by id"),
    ).toEqual(["e5", "e6", "e7"].map((id) => ({ id, reason: "setAside" })));
  });

  it("is rated again by a replay, once the cause is mended", async () => {
    const meterline = await openEnvironment();
    for (const statement of refuse("lines", "true", "22003")) await meterline.db.query(statement);
    await meterline.run([...RATING, "replay"]);
    await meterline.send(events(0, 3));
    expect((await readLaneReport(meterline.runtime)).setAside).toMatchObject([{ customer: "acme", unratedEvents: 3 }]);

    await meterline.db.query("drop function refuse cascade");
    expect(await replayOf(meterline, "acme")).toMatchObject({ status: "promoted" });
    await meterline.send(events(3, 4));
    expect((await readLaneReport(meterline.runtime)).setAside).toEqual([]);
    expect(await billedUnits(meterline)).toEqual({ acme: 4 });
  });

  it.each([
    ["a full disk", refuse("lines", "true", "53100")],
    ["a refusal that no account causes", refuse("lanes", "new.next_offset > 0", "22003")],
  ])("is not what %s makes of an account", async (_, damage) => {
    const meterline = await openEnvironment();
    for (const statement of damage) await meterline.db.query(statement);
    await meterline.append(events(0, 3));
    await meterline.run();
    await expect
      .poll(() => meterline.db.query("select last_value > 3 as often from refusals"))
      .toEqual([{ often: true }]);
    expect(await progress(meterline)).toMatchObject({ rated: 0 });

    await meterline.db.query("drop function refuse cascade");
    await meterline.caughtUp();
    expect(await billedUnits(meterline)).toEqual({ acme: 3 });
  });
});
