import { expect, it } from "vitest";
import type { ClickHouse } from "../../infra/clickhouse/clickhouse.js";
import { withClickHouse } from "../../infra/clickhouse/with-clickhouse.js";
import { archiveHistory } from "../../store/archive/index.js";
import { migrateHistory } from "../../store/history/index.js";
import { useClickHouse } from "../support/clickhouse.js";
import { describeOnStack, describeWithPrograms } from "../support/stack.js";
import { archiveContract } from "./archive-contract.js";
import { expectBalanced, expectEachRowOnce, openBooks, storedRows, storyBooks } from "./archive-fixtures.js";

describeOnStack("the archive of a history in ClickHouse", () => {
  const server = useClickHouse();
  const envOf = () => ({ CLICKHOUSE_URL: server().url });

  describeWithPrograms(["pg_dump", "psql"], "with pg_dump", () => archiveContract(envOf));

  it("frees the room of what it drops", async () => {
    const books = await storyBooks(envOf());
    await books.archive();
    const onDisk = () =>
      books.runtime.db.clickhouse?.query(
        "select sum(rows) as rows from system.parts where active and database = currentDatabase() and table = 'events'",
      );
    await expect.poll(onDisk).toEqual([{ rows: (await books.storedIds()).length }]);
  });

  it.each(["events", "facts", "replay_facts"])(
    "loses nothing to a delete of %s that arrives after a thaw",
    async (table) => {
      const books = await storyBooks(envOf());
      const { runtime } = books;
      const rows = await storedRows(books);
      const clickhouse = runtime.db.clickhouse as ClickHouse;
      let delayed = "";
      async function command(text: string): Promise<void> {
        if (!text.startsWith(`delete from ${table} `)) return clickhouse.command(text);
        delayed = text;
        throw new Error("timed out");
      }
      const db = withClickHouse(runtime.db, { ...clickhouse, command });
      await expect(archiveHistory({ ...runtime, db }, { thawedForUs: 0 })).rejects.toThrow("timed out");
      await books.post("/history/thaw", {});
      await clickhouse.command(delayed);
      expect(await storedRows(books)).toEqual(rows);
      await expectBalanced(books);
    },
  );

  it("waits for a migration, which takes along the months that are archived, thawed, or thawed meanwhile", async () => {
    const first = await storyBooks();
    const rows = await storedRows(first);
    const explain = `/reconciliation/processed-facts?invoice=${(await first.invoiceOf("acme", "02-01"))?.id}&revision=1`;
    const explained = await first.read(explain);
    await first.archive();
    await first.post("/history/thaw", { customer: "mid" });
    await first.stop();

    const books = {
      ...(await openBooks({ ...first.env, ...envOf() }, { now: "2026-04-11T00:00:00Z" })),
      files: first.files,
    };
    const refusal = { status: 409, detail: expect.stringContaining("history migrate") };
    expect((await books.post("/history/archive")).body).toMatchObject(refusal);
    const interrupt = (done: number, total: number): void => {
      if (done * 2 >= total) throw new Error("interrupted");
    };
    await expect(migrateHistory(books.runtime, interrupt)).rejects.toThrow("interrupted");
    const unaware = { ...books.runtime, db: { ...books.runtime.db, clickhouse: undefined } };
    await expect(archiveHistory(unaware, { thawedForUs: 0 })).rejects.toThrow("history migrate");
    expect((await books.post("/history/thaw", { customer: "acme", to: "2026-02-01" })).body).toMatchObject({
      months: 1,
    });

    expect(await migrateHistory(books.runtime)).toEqual({ switched: true });
    expect(await books.read(explain)).toEqual(explained);
    expect(await storedRows(books)).toEqual(rows);
    expect((await expectBalanced(books)).leftOut).toMatchObject({ archivedPeriodCount: 0 });
    expect(await books.archive()).toMatchObject({ months: 4, files: 0 });
    await expectEachRowOnce(books, rows);
  });
});
