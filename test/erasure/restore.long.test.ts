import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it, onTestFinished } from "vitest";
import { recoverDatabase } from "../../services/recovery/index.js";
import { describeWithBackups, finalInvoices, openBusiness, restoreAndStart } from "../ledger/ledger-fixtures.js";
import { withAdmin } from "../log/with-admin.js";
import { useClickHouse } from "../support/clickhouse.js";
import { stack } from "../support/stack.js";
import { call, catalogOf, holdersOf, machine, SECRET } from "./erasure-fixtures.js";

const STEPS = ["the start", "the usage", "the close", "the erasure"];

describeWithBackups("a restore after an erasure", () => {
  it.each(STEPS)("brings nothing back from a backup that was taken after %s", async (step) => {
    const business = await openBusiness({}, "2026-01-20T00:00:00Z");
    const { ok, runtime } = business;
    let restore = async () => {};
    async function after(done: string) {
      await business.settle();
      if (done === step) restore = await business.backUp();
    }
    async function finalize(month: string) {
      const invoices = await business.invoices("acme");
      const { id } = invoices.find(({ periodStart }) => periodStart.startsWith(`2026-${month}`)) ?? {};
      return ok("POST", `/invoices/${id}/finalize`);
    }
    await business.run();
    await ok("PUT", "/catalog", catalogOf());
    await after("the start");
    await ok("PUT", "/customers/acme", { name: SECRET, metadata: { owner: SECRET } });
    await ok("POST", "/customers/acme/grants", { id: "g", amount: "30", start: "2026-01-01", expires: "2026-01-06" });
    await business.send([
      call("b", "01-07", 2, { model: "large" }),
      call("a", "01-05", 10),
      machine("on", "01-01", 31),
    ]);
    await business.send([
      call("c", "01-08", 5, { user: `${SECRET}-other` }),
      call("bad", "01-08", SECRET),
      machine("off", "01-11", 0),
    ]);
    await after("the usage");
    await ok("POST", "/events/void", { where: { user: `${SECRET}-other` }, from: "2026-01-01", to: "2026-02-01" });
    await business.settle();
    business.setTime("2026-02-10T00:00:00Z");
    await finalize("01");
    await after("the close");
    await ok("POST", "/customers/acme/erase");
    await after("the erasure");
    await ok("PUT", "/customers/acme", { name: "kept" });
    await business.send([call("late", "01-09", 100), { ...call("new", "02-09", 3, {}, "bolt"), customer: "acme" }]);
    business.setTime("2026-03-10T00:00:00Z");
    expect((await finalize("02")).total).toBe("5.00");
    const finals = await finalInvoices(runtime);
    const { entries } = await ok("GET", "/audit");

    await business.stopRoles();
    await restoreAndStart(runtime, restore);
    expect(await recoverDatabase(runtime)).toMatchObject({ differences: [] });
    expect(await holdersOf(runtime)).toEqual(["invoices"]);
    await business.run();
    await ok("POST", "/replay", {});
    await business.settle();
    expect(await holdersOf(runtime)).toEqual(["invoices"]);
    expect(await finalInvoices(runtime)).toEqual(finals);
    expect(await business.invoices("acme")).toHaveLength(2);
    expect((await ok("GET", "/customers/acme")).name).toBe("kept");
    expect((await ok("GET", "/events?id=new")).data).toMatchObject([{ properties: { model: "kept-model" } }]);
    expect((await ok("GET", "/audit")).entries.slice(-entries.length)).toEqual(entries);
    expect((await ok("GET", "/reconciliation")).discrepancies).toEqual([]);
  });

  describe.each(["ClickHouse", "an archive"])("with %s, which stays erased", (place) => {
    const server = place === "ClickHouse" ? useClickHouse() : undefined;

    it("refuses a backup from before a close that needs the events, and takes one from after it", async () => {
      const folder = mkdtempSync(join(tmpdir(), "meterline-erase-"));
      onTestFinished(() => rmSync(folder, { recursive: true }));
      const archiving = { METERLINE_RETENTION: "PT0S", METERLINE_ARCHIVE_URL: pathToFileURL(folder).href };
      const business = await openBusiness(
        server ? { CLICKHOUSE_URL: server().url } : archiving,
        "2026-01-20T00:00:00Z",
      );
      const { ok, runtime } = business;
      async function close(month: string, day: string) {
        await business.settle();
        business.setTime(`2026-${day}T00:00:00Z`);
        const { id } =
          (await business.invoices("acme")).find(({ periodStart }) => periodStart.includes(`-${month}-`)) ?? {};
        await ok("POST", `/invoices/${id}/finalize`);
        await business.settle();
        if (!server) await ok("POST", "/history/archive");
      }
      await business.run();
      await ok("PUT", "/catalog", catalogOf());
      await business.send([call("a", "01-05", 10)]);
      await close("01", "02-10");
      const early = await business.backUp();
      await business.send([call("late", "01-06", 2), call("b", "02-06", 2)]);
      await close("02", "03-10");
      const late = await business.backUp();
      await ok("POST", "/customers/acme/erase");
      await business.settle();
      const finals = await finalInvoices(runtime);

      await business.stopRoles();
      await restoreAndStart(runtime, early);
      await expect(recoverDatabase(runtime)).rejects.toMatchObject({ code: "erased" });
      await restoreAndStart(runtime, late);
      expect(await recoverDatabase(runtime)).toMatchObject({ differences: [] });
      await business.run();
      if (!server) await ok("POST", "/history/thaw", {});
      await business.settle();
      expect([await holdersOf(runtime), await finalInvoices(runtime)]).toEqual([["invoices"], finals]);
      expect((await ok("GET", "/reconciliation")).discrepancies).toEqual([]);
    });
  });

  it("needs no name in the ledger's topic, once that has been deleted and written again", async () => {
    const business = await openBusiness();
    const { ok, runtime } = business;
    const { ledgerTopic } = runtime.environment;
    const onTopic = async () =>
      (await runtime.log.read(ledgerTopic, 0, 0, 1000)).records.map(({ value }) => `${value}`).join();
    await business.run();
    const restore = await business.backUp();
    await ok("PUT", "/customers/acme", { name: SECRET, enforcement: { onOutage: "refuse" } });
    await ok("POST", "/customers/acme/erase");
    expect(await onTopic()).toContain(SECRET);
    await withAdmin(stack.kafkaBrokers, (admin) => admin.deleteTopics({ topics: [ledgerTopic] }));
    await expect.poll(() => onTopic().then((text) => text.includes("erasures") && !text.includes(SECRET))).toBe(true);

    await business.restoreAndRecover(restore);
    expect(await ok("GET", "/customers/acme")).toMatchObject({ name: null, enforcement: { onOutage: "refuse" } });
  });
});
