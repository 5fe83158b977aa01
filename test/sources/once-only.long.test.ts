import { expect, it, vi } from "vitest";
import { positions as migration } from "../../store/migrations/0011-positions.js";
import { addSource, holdUp, withSources } from "../lanes/barrier-fixtures.js";
import { billedUnits, events, openEnvironment } from "../recovery/recovery-fixtures.js";
import { describeOnStack } from "../support/stack.js";

const BY_POSITION = { customer: "customer", time: "time", quantity: "quantity" };
const BY_ID = { ...BY_POSITION, id: "id" };

async function setUp(first: object, env: Record<string, string> = {}) {
  const meterline = await openEnvironment(env);
  const source = await addSource(meterline, first);
  await meterline.run();
  return {
    ...meterline,
    ...source,
    /** Runs the ingest role under these sources until all is billed, and returns the units by customer. */
    async ingest(sources: Record<string, object>) {
      await meterline.apply(withSources(source.topic, sources));
      const role = await meterline.run(["ingest"]);
      await expect.poll(() => holdUp(meterline)).toBe("");
      await role.stop();
      return billedUnits(meterline);
    },
    /** The batch reaches the usage topic, or is held back, and its sender never stores its position. */
    async crashInSend({ arrives }: { arrives: boolean }) {
      const { log } = meterline.runtime;
      const append = log.append.bind(log);
      const failing = vi.fn(async (...args: Parameters<typeof append>) => {
        if (arrives) await append(...args);
        throw new Error("The process was killed");
      });
      const role = await meterline.run(["ingest"], { ...meterline.runtime, log: { ...log, append: failing } });
      await expect.poll(() => failing.mock.calls.length).toBeGreaterThan(0);
      await role.stop();
      return () => append(...failing.mock.calls[0]);
    },
  };
}

describeOnStack("a source's position", () => {
  it("gives no second event of a type, whatever the mapping and the name become", async () => {
    const test = await setUp({});
    await test.write(events(0, 3).map((event) => ({ ...event, org: "other" })));
    expect(await test.ingest({ gateway: { map: BY_POSITION } })).toEqual({ acme: 3 });
    expect(await test.ingest({ second: { map: BY_ID } })).toEqual({ acme: 3 });
    expect(await test.ingest({ third: { map: { ...BY_ID, customer: "org" } } })).toEqual({ acme: 3 });
    const labelled = { map: BY_ID, defaults: { type: "use", source: "edge" } };
    await test.write([...events(3, 5), ...events(4, 5)]);
    expect(await test.ingest({ fourth: labelled })).toEqual({ acme: 5 });
    expect(await test.ingest({ fifth: { map: BY_POSITION } })).toEqual({ acme: 5 });
    await test.ingest({ sixth: { defaults: { type: "audit" } } });
    expect(await test.db.query("select count(*) from usage_events where type = 'audit'")).toEqual([{ count: 6 }]);
  });

  it("is billed by a mended mapping where it was left out, unmappable or rejected", async () => {
    const test = await setUp({});
    const [billed, leftOut, unmappable, rejected] = events(0, 4);
    const good = { ok: true, org: "acme", units: 1 };
    await test.write([
      { ...billed, ...good },
      { ...leftOut, ...good, ok: false },
      { ...unmappable, ...good, org: null },
      { ...rejected, ...good, units: null },
    ]);
    const broken = { where: { ok: true }, map: { customer: "org", time: "time", quantity: "units" } };
    expect(await test.ingest({ gateway: broken })).toEqual({ acme: 1 });
    expect(await test.ingest({ mended: {} })).toEqual({ acme: 4 });
  });

  it.each([true, false])(
    "is billed once when the mapping changes after a crash (its send arrived: %s)",
    async (arrives) => {
      const test = await setUp({ map: BY_POSITION });
      await test.write(events(0, 3));
      const arriveLate = await test.crashInSend({ arrives });
      await test.write(events(3, 4));
      expect(await test.ingest({ gateway: { map: BY_ID } })).toEqual({ acme: 4 });
      await arriveLate();
      await test.caughtUp();
      expect(await billedUnits(test)).toEqual({ acme: 4 });
    },
  );

  it("gives an event to each of two sources only where their `defaults.source` differs", async () => {
    const test = await setUp({});
    await test.write(events(0, 2).map((event) => ({ ...event, seller: "shop" })));
    const side = (customer: string, source: string) => ({
      map: { ...BY_ID, customer },
      defaults: { type: "use", source },
    });
    const both = { buyers: side("customer", "buy"), sellers: side("seller", "sell") };
    expect(await test.ingest(both)).toEqual({ acme: 2, shop: 2 });
    expect(await test.ingest({ ...both, copy: side("seller", "buy") })).toEqual({ acme: 2, shop: 2 });
    const rejected = await test.db.query("select message from usage_events where status = 'rejected'");
    expect(rejected).toEqual(Array(2).fill({ message: expect.stringContaining("source buyers has made an event") }));
  });

  it("is remembered after a dedup window has forgotten its event", async () => {
    const test = await setUp({}, { METERLINE_DEDUP_WINDOW_DAYS: "7" });
    await test.write(events(0, 2).map((event) => ({ ...event, time: new Date().toISOString() })));
    expect(await test.ingest({ gateway: { map: BY_POSITION } })).toEqual({ acme: 2 });
    test.setTime(new Date(Date.now() + 9 * 86_400_000).toISOString());
    await test.db.query("delete from dedup_keys");
    expect(await test.ingest({ renamed: { map: BY_ID } })).toEqual({ acme: 2 });
  });

  it("is not billed again where an earlier release read it, under any of its mappings", async () => {
    const test = await setUp({});
    await test.write(events(0, 2));
    await test.ingest({ gateway: { map: BY_POSITION } });
    await test.write(events(2, 4));
    await test.ingest({ gateway: { map: BY_ID } });
    await test.write(events(4, 5));
    await test.crashInSend({ arrives: true });
    await test.db.query("truncate source_partitions, source_mappings, source_sends");
    await test.db.query(migration.find((statement) => statement.startsWith("update source_positions")));
    await test.write(events(5, 6));
    const labelled = { defaults: { type: "use", source: "edge" } };
    expect(await test.ingest({ gateway: labelled })).toEqual({ acme: 6 });
    expect(await test.ingest({ renamed: labelled })).toEqual({ acme: 6 });
  });

  it("is not billed again after a restore has taken back the position and its log", async () => {
    const test = await setUp({});
    await test.write(events(0, 3));
    await test.ingest({ gateway: { map: BY_POSITION } });
    await test.db.query("truncate source_mappings, source_positions");
    await test.db.query("update environment set epoch = epoch + 1");
    await test.write(events(3, 4));
    expect(await test.ingest({ gateway: { map: BY_ID } })).toEqual({ acme: 4 });
  });
});
