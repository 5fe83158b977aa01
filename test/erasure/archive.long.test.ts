import { mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { finishErasures } from "../../store/erasure/index.js";
import { archivedRows } from "../archive/archive-fixtures.js";
import { useClickHouse } from "../support/clickhouse.js";
import { stackEnv } from "../support/meterline.js";
import { describeOnStack } from "../support/stack.js";
import { call, machine, SECRET, startErasing } from "./erasure-fixtures.js";

describeOnStack("erasure with an archive", () => {
  const server = useClickHouse();

  /** January and February are final and archived, with a replay's facts, a correction and a rejected record. */
  async function startArchived(backEnd: string) {
    const folder = mkdtempSync(join(tmpdir(), "meterline-erase-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const place = join(folder, "archive");
    const archiving = { METERLINE_RETENTION: "PT0S", METERLINE_ARCHIVE_URL: pathToFileURL(place).href };
    const books = await startErasing({
      env: stackEnv({ ...archiving, ...(backEnd === "ClickHouse" && { CLICKHOUSE_URL: server().url }) }),
    });
    await books.send([
      ...[
        call("a", "01-05", 10),
        call("b", "01-06", 2),
        call("bad", "01-07", SECRET),
        call("k", "01-05", 7, {}, "bolt"),
      ],
      ...[machine("on", "01-01", 31), machine("off", "01-11", 0)],
    ]);
    await books.job("/events/void", { events: [{ id: "b", customer: "acme", type: "call" }] });
    books.on("02-10");
    await books.closeAll("acme");
    await books.send([call("late", "01-08", 1), call("c", "02-05", 1)]);
    books.on("03-10");
    for (const customer of ["acme", "bolt"]) await books.closeAll(customer);
    await books.caughtUp();
    expect(await books.ok("POST", "/history/archive")).toMatchObject({ months: 3 });
    const inFiles = async (text: string) => (await archivedRows(books)).filter((row) => row.includes(text));
    return { ...books, place, inFiles };
  }

  test.each(["Postgres", "ClickHouse"])(
    "on %s it reaches the files, and no thaw or replay undoes it",
    async (backEnd) => {
      const books = await startArchived(backEnd);
      const [finals, others] = [await books.finals(), await books.inFiles("kept")];
      const journal = await books.ok("GET", "/journal?month=2026-01");
      expect((await books.inFiles(SECRET)).length).toBeGreaterThan(10);
      await books.ok("POST", "/history/thaw", { customer: "acme", from: "2026-02-01" });

      expect(await books.erase()).toMatchObject({ erasedBefore: "2026-03-01T00:00:00Z", finished: true });
      expect(await books.events("customer=acme")).toMatchObject([{ id: "c", properties: {} }]);
      expect([await books.inFiles(SECRET), await books.holders()]).toEqual([[], ["invoices"]]);
      expect(await books.inFiles("kept")).toEqual(others);
      expect(await books.discrepancies()).toEqual([]);

      await books.send([{ ...call("new", "03-09", 3, {}, "bolt"), customer: "acme" }]);
      books.on("04-10");
      expect((await books.closeAll("acme")).at(-1)?.total).toBe("5.00");
      await books.ok("POST", "/history/thaw", {});
      expect((await books.job("/replay", {})).status).toBe("promoted");
      expect(await books.events("customer=acme")).toHaveLength(8);
      expect([await books.holders(), await books.discrepancies()]).toEqual([["invoices"], []]);
      await books.ok("POST", "/history/archive");
      expect(await books.inFiles(SECRET)).toEqual([]);
      expect(await books.finals()).toEqual(expect.arrayContaining(finals));
      expect(await books.ok("GET", "/journal?month=2026-01")).toEqual(journal);
    },
  );

  test("it waits for files that are away, and a thaw meanwhile brings nothing back", async () => {
    const books = await startArchived("Postgres");
    renameSync(books.place, `${books.place}.away`);
    const { body } = await books.post("/customers/acme/erase");
    expect(body).toMatchObject({ code: "archiveUnreadable", detail: expect.stringContaining("has begun") });
    renameSync(`${books.place}.away`, books.place);
    await books.ok("POST", "/history/thaw", {});
    expect(await books.holders()).toEqual(["invoices"]);
    expect(await books.inFiles(SECRET)).not.toEqual([]);
    expect(await finishErasures(books.runtime)).toBe(true);
    expect(await books.inFiles(SECRET)).toEqual([]);
  });
});
