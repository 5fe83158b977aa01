import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import type { Database } from "../../infra/db/database.js";
import { startArchiving } from "../../services/invoicer/archiver.js";
import { recoverDatabase } from "../../services/recovery/index.js";
import { prepareEnvironment } from "../../services/runtime/index.js";
import { startRoles } from "../../services/serve/index.js";
import { readJournal } from "../../store/accounting/index.js";
import { archiveHistory, thaw } from "../../store/archive/index.js";
import { archivedIn, historyIn } from "../../store/history/index.js";
import { backUp } from "../ledger/backups.js";
import { untilTestEnds } from "../recovery/recovery-fixtures.js";
import { RATING } from "../support/meterline.js";
import { stack } from "../support/stack.js";
import {
  archivedRows,
  type Books,
  catalogAt,
  eraseStoredOnly,
  expectBalanced,
  expectEachRowOnce,
  finalizeStory,
  openBooks,
  sendStory,
  startWorkers,
  storedRows,
  storyBooks,
  use,
} from "./archive-fixtures.js";

const NOW = { thawedForUs: 0 };
const STAYING = ["a4", "bad", "m3", null, "o1"];

/** Calls `before` ahead of each statement outside a transaction, and of each commit. */
function interrupting(db: Database, before: () => unknown): Database {
  return {
    ...db,
    async query(text, params) {
      await before();
      return db.query(text, params);
    },
    transaction: (work, options) =>
      db.transaction(async (tx) => {
        const result = await work(tx);
        await before();
        return result;
      }, options),
  };
}

/** As a process that dies at this point: nothing of it reaches the database from then on. */
function dyingAt({ runtime }: Books, point: number) {
  let left = point;
  const db = interrupting(runtime.db, () => {
    if (--left <= 0) throw new Error("died");
  });
  return {
    ...runtime,
    db: {
      ...db,
      transaction: (work, options) => (left <= 0 ? Promise.reject(new Error("died")) : db.transaction(work, options)),
    },
  };
}

/** Does something else between two of a runtime's transactions. `happened` is false where it had too few. */
function racedAt({ runtime }: Books, point: number, other: () => Promise<unknown>) {
  const race = { left: point, happened: false };
  async function transaction(work, options) {
    if (--race.left === 0) await other().then(() => Object.assign(race, { happened: true }));
    return runtime.db.transaction(work, options);
  }
  return { race, runtime: { ...runtime, db: { ...runtime.db, transaction } } };
}

const thawAll = async ({ runtime }: Books) => thaw(runtime, await archivedIn(runtime.db, undefined, {}));
const adjustmentsOf = (invoice) =>
  invoice.lines.filter(({ kind }) => kind === "adjustment").map(({ amount }) => amount);

/** What holds on every back end. `envOf` gives the variables that choose it. */
export function archiveContract(envOf: () => Record<string, string>) {
  it("takes the rows of old, final invoices, and gives them back to explain and to a replay", async () => {
    const books = await storyBooks(envOf());
    const january = await books.invoiceOf("acme", "01-01");
    const explain = `/reconciliation/processed-facts?invoice=${january?.id}`;
    const [rows, explained] = [await storedRows(books), await books.read(explain)];

    expect(await books.archive()).toMatchObject({ months: 4, skipped: 0, files: 5, rows: { events: 10 } });
    expect(await books.storedIds()).toEqual(["a4", "bad", "m3", null, "o1"]);
    await expectEachRowOnce(books, rows);
    expect((await expectBalanced(books)).leftOut).toMatchObject({
      archivedPeriodCount: 3,
      archivedUntil: "2026-03-01T00:00:00Z",
    });

    expect(await books.read(explain)).toEqual(explained);
    const { jobId } = await books.job("/replay", { dryRun: true });
    expect(await books.read(`/replay/${jobId}/diff`)).toMatchObject({ status: "ready", data: [] });
    expect(await storedRows(books)).toEqual(rows);
  });

  it("gives every reader the answer that it had before", async () => {
    const books = await storyBooks(envOf());
    const [january, february] = [await books.invoiceOf("acme", "01-01"), await books.invoiceOf("acme", "02-01")];
    const line = january?.lines.find(({ charge }) => charge === "tokens")?.id;
    const fromSums = [
      "/journal?month=2026-01",
      "/journal?month=2026-02",
      "/revenue?first=2026-01&last=2026-02&refresh=true",
      "/margin?from=2026-01-01&to=2026-02-01&customer=acme",
      "/overview?from=2026-01-01&to=2026-03-01",
      "/exports/focus?month=2026-01",
      "/invoices?customer=acme&status=final",
    ];
    const fromRows = [
      `/reconciliation/processed-facts?invoice=${february?.id}&revision=1`,
      `/reconciliation/processed-facts?line=${line}`,
      "/reconciliation/processed-facts?customer=mid",
      "/reconciliation/processed-facts?customer=acme&rawEventId=a3",
      `/reconciliation/processed-facts/export?invoice=${january?.id}&line=${line}`,
      "/customers/acme/usage/series?from=2026-01-01&to=2026-03-01&groupBy=model",
      "/customers/mid/usage/series?from=2026-02-01&to=2026-03-01",
      "/margin?from=2026-01-06&to=2026-02-12&groupBy=customer",
      "/events?from=2026-01-01&to=2026-02-11",
      "/events?customer=acme&id=a1",
    ];
    const answerOf = async (path: string) => {
      const body = await books.read(path);
      const moving = ["forecast", "lag", "asOf", "archivedUntil"];
      return JSON.parse(JSON.stringify(body, (key, value) => (moving.includes(key) ? undefined : value)));
    };
    const before = new Map<string, unknown>();
    for (const path of [...fromSums, ...fromRows]) before.set(path, await answerOf(path));
    await books.runtime.db.query("delete from overview_periods");

    await books.archive();
    for (const path of fromSums) expect(await answerOf(path), path).toEqual(before.get(path));
    expect(await books.storedIds()).toEqual(STAYING);
    for (const path of fromRows) {
      expect(await answerOf(path), path).toEqual(before.get(path));
      expect(await books.archive(), path).toMatchObject({ files: 0, skipped: 0 });
      expect(await books.storedIds()).toEqual(STAYING);
    }
  });

  it("puts many customers in a file, and a large one in several", { timeout: 600_000 }, async () => {
    const books = await openBooks(envOf());
    const customers = Array.from({ length: 20 }, (_, index) => `c${index}`);
    const large = Array.from({ length: 120_000 }, (_, index) => use(`e${index}`, "01-05", 1, "c0"));
    await books.send([...large, ...customers.map((customer) => use("one", "01-06", 1, customer))]);
    await Promise.all(customers.map((customer) => books.finalize(customer, "01-01")));
    expect(await books.archive()).toMatchObject({ months: 20, files: 4, rows: { events: 120_020 } });
    const { jobId } = await books.job("/replay", { customer: "c0", dryRun: true, catalog: catalogAt("3") });
    expect((await books.read(`/replay/${jobId}/diff`)).totals).toMatchObject([{ difference: "120001.00" }]);
  });

  it("refuses what cannot tell which months it needs, until they are thawed", async () => {
    const books = await storyBooks(envOf());
    const paths = [
      ...[0, 1].map((lane) => `/facts?lane=${lane}`),
      "/reconciliation/processed-facts?rawEventId=a3",
      "/reconciliation/processed-facts",
    ];
    const before = await Promise.all(paths.map(books.read));
    await books.archive();
    expect(await books.read("/events")).toMatchObject({ archivedUntil: "2026-03-01T00:00:00Z" });
    for (const [index, path] of paths.entries()) {
      const { status, body } = await books.get(path);
      if (status === 200) expect(body, path).toEqual(before[index]);
      else expect(body, path).toMatchObject({ status: 409, code: "archived" });
    }
    expect((await books.get(paths[2] as string)).body.detail).toMatch(/Name its customer/);
    expect((await books.post("/history/thaw", {})).body).toMatchObject({ months: 4 });
    expect(await Promise.all(paths.map(books.read))).toEqual(before);
    expect((await expectBalanced(books)).leftOut).toMatchObject({ archivedPeriodCount: 0, archivedUntil: null });
  });

  it("bills a late event of an archived period once, and archives it with its correction", async () => {
    const books = await storyBooks(envOf());
    await books.archive();
    await books.send([use("late", "01-28", 100), use("a5", "01-06", 50)]);
    await expectBalanced(books);
    expect(adjustmentsOf(await books.invoiceOf("acme", "03-01"))).toEqual(["200.00"]);
    await books.archive();
    expect(await books.storedIds()).toContain("late");

    const march = await books.finalize("acme", "03-01");
    // 40 tokens, the late ones, and the seats that an archived event set.
    expect([adjustmentsOf(march), march.total]).toEqual([["200.00"], "295.00"]);
    await books.caughtUp();
    await thawAll(books);
    await expectBalanced(books);
    const rows = await storedRows(books);
    expect(await books.archive()).toMatchObject({ rows: { events: 2 } });
    expect(await books.storedIds()).toEqual(STAYING);
    await expectEachRowOnce(books, rows);
  });

  it("keeps a gauge's level without its event, and reads it again where the level is damaged", async () => {
    const books = await storyBooks(envOf());
    await books.archive();
    expect((await books.finalize("acme", "03-01")).total).toBe("95.00");
    expect(await books.storedIds()).toEqual(STAYING);
    expect((await expectBalanced(books)).checked.periods).toBeGreaterThan(0);

    books.setTime("2026-05-10T00:00:00Z");
    await books.runtime.db.query("update gauge_levels set value = value * 2");
    expect((await books.finalize("acme", "04-01")).total).toBe("15.00");
  });

  it.each([
    ["by identity", "/events/void", { events: [{ customer: "acme", type: "use", id: "a2" }] }, "-40.00"],
    [
      "by filter",
      "/events/void",
      { type: "use", where: { model: "acme-model" }, to: "2026-02-06", from: "2026-02-01" },
      "-40.00",
    ],
    ["at a new price", "/replay", { from: "2026-02-01", to: "2026-03-01", catalog: catalogAt("3") }, "20.00"],
    [
      "by type",
      "/replay",
      { eventCode: "use", from: "2026-02-01", to: "2026-03-01", catalog: catalogAt("3") },
      "20.00",
    ],
  ])("corrects an archived period %s", async (_, path, request, amount) => {
    const books = await storyBooks({ ...envOf(), METERLINE_DEDUP_WINDOW_DAYS: "3650" });
    await books.archive();
    expect(await books.job(path, request)).toMatchObject({ status: "promoted", error: null });
    expect(adjustmentsOf(await books.finalize("acme", "03-01"))).toEqual([amount]);
    // It carries the other customer's correction.
    await books.finalize("mid", "02-15");
    await expectBalanced(books);
    await thawAll(books);
    const rows = await storedRows(books);
    await books.archive();
    await expectEachRowOnce(books, rows);
    await expectBalanced(books);
  });

  it("changes nothing by a replay of everything, and thaws nothing for one of open periods", async () => {
    const books = await storyBooks(envOf());
    await books.archive();
    expect(await books.job("/replay", { openOnly: true })).toMatchObject({ status: "promoted" });
    expect(await books.storedIds()).toEqual(STAYING);
    const totals = async () => (await books.invoices()).map(({ total }) => total);
    const before = await totals();
    const { jobId, status } = await books.job("/replay", {});
    expect([status, (await books.read(`/replay/${jobId}/diff`)).data, await totals()]).toEqual([
      "promoted",
      [],
      before,
    ]);
    await expectBalanced(books);
  });

  it("mends sums without taking archived facts out of them", async () => {
    const books = await storyBooks(envOf());
    const { db } = books.runtime;
    const sums = async () => [
      await db.query("select context_id, facts, trim_scale(cost) from fact_totals order by 1"),
      await db.query("select day, sum(facts) as facts, trim_scale(sum(cost)) from daily_totals group by 1 order by 1"),
    ];
    await books.archive();
    const before = await sums();
    await db.query("update daily_totals set cost = cost + 1 where day = '2026-03-05T00:00:00Z'");
    await db.query(`update fact_totals set cost = cost + 1 where context_id in (
      select id from fact_contexts where customer = 'acme' and period_start = '2026-03-01T00:00:00Z' and event_code = 'use')`);
    expect((await books.post("/reconciliation/mend")).body).toMatchObject({ discrepancies: [] });
    expect(await sums()).toEqual(before);
  });

  it("loses and doubles nothing, wherever a run or a thaw dies", { timeout: 600_000 }, async () => {
    const books = await storyBooks({ ...envOf(), METERLINE_LOG_LEVEL: "silent" });
    const rows = await storedRows(books);
    const dies = (work: Promise<unknown>) =>
      work.then(
        () => false,
        (error) => error.message === "died" || Promise.reject(error),
      );
    let point = 1;
    for (; await dies(archiveHistory(dyingAt(books, point), NOW)); point++) {
      await thawAll(books);
      expect(await storedRows(books), `a run at ${point}`).toEqual(rows);
    }
    expect(point).toBeGreaterThan(20);
    await expectEachRowOnce(books, rows);
    const months = await archivedIn(books.runtime.db, undefined, {});
    for (point = 1; await dies(thaw(dyingAt(books, point), months)); point++) {
      await books.archive();
      await expectEachRowOnce(books, rows);
    }
    expect(await storedRows(books)).toEqual(rows);
    expect(await expectBalanced(books)).toMatchObject({ events: { read: 15 } });
  });

  it("archives every hour, and leaves a month that was thawed for a day", async () => {
    const books = await storyBooks(envOf());
    const { clock } = books.runtime;
    const hurried = { nowUs: clock.nowUs, sleep: (ms, signal) => clock.sleep(Math.min(ms, 50), signal) };
    untilTestEnds(startArchiving({ ...books.runtime, clock: hurried }));
    books.setTime("2026-04-10T01:00:00Z");
    await expect.poll(books.storedIds).toEqual(STAYING);
    await books.post("/history/thaw", { customer: "mid" });
    books.setTime("2026-04-10T13:00:00Z");
    await books.post("/history/thaw", { customer: "acme", from: "2026-02-01" });
    books.setTime("2026-04-11T02:00:00Z");
    await expect.poll(books.storedIds).toEqual(["a2", ...STAYING, "voided"]);
  });

  it("lets an hourly run give way to one that is writing, wherever it meets it", { timeout: 300_000 }, async () => {
    const books = await storyBooks(envOf());
    const rows = await storedRows(books);
    const { db } = books.runtime;
    const met: object[] = [];
    async function transaction(work, options) {
      if ((await db.query("select from archive_files where state = 'writing'")).length > 0)
        met.push(await archiveHistory(books.runtime, { ...NOW, givesWay: true }));
      return db.transaction(work, options);
    }
    const run = await archiveHistory({ ...books.runtime, db: { ...db, transaction } }, NOW);
    expect(run).toMatchObject({ months: 4, skipped: 0, files: 5 });
    expect(met.length).toBeGreaterThan(4);
    expect(met).toMatchObject(met.map(() => ({ months: 0, files: 0 })));
    await expectEachRowOnce(books, rows);
  });

  it("archives each row once when runs and thaws race", async () => {
    const books = await storyBooks(envOf());
    const rows = await storedRows(books);
    for (let round = 0; round < 3; round++)
      await Promise.all([books.archive(), books.archive(), thawAll(books), thawAll(books)]);
    await books.archive();
    await expectEachRowOnce(books, rows);
  });

  it("drops nothing while an earlier transaction may read it", async () => {
    const books = await storyBooks(envOf());
    const { db } = books.runtime;
    const { running } = await db.transaction(
      async (tx) => {
        const list = () => historyIn(tx).events.list({ fromUs: 0 }, { lane: 0, offset: -1 }, 100);
        const before = await list();
        const running = books.archive();
        const states = () => db.query("select distinct state from archived_months where cut_id is not null");
        await expect.poll(states).toEqual([{ state: "leaving" }]);
        await books.runtime.clock.sleep(300);
        expect([await states(), await list()]).toEqual([[{ state: "leaving" }], before]);
        return { running };
      },
      { snapshot: true },
    );
    expect(await running).toMatchObject({ months: 4 });
  });

  it("drops nothing while an earlier snapshot has yet to read its first table", async () => {
    const books = await storyBooks(envOf());
    const { db } = books.runtime;
    const rows = await storedRows(books);
    const { running } = await db.transaction(
      async (tx) => {
        await tx.query("select 1");
        const running = books.archive();
        const states = () => db.query("select distinct state from archived_months where cut_id is not null");
        await expect.poll(states).toEqual([{ state: "leaving" }]);
        await books.runtime.clock.sleep(1000);
        expect([await states(), await storedRows(books)]).toEqual([[{ state: "leaving" }], rows]);
        return { running };
      },
      { snapshot: true },
    );
    expect(await running).toMatchObject({ months: 4 });
  });

  it("counts a new budget's day, of which a cycle that has just been archived has a part", async () => {
    const books = await openBooks({ ...envOf(), METERLINE_RETENTION: "PT0S" }, { now: "2026-02-01T10:00:00Z" });
    await books.send([use("old", "01-31", 5), { ...use("new", "02-01", 7), time: "2026-02-01T09:00:00Z" }]);
    await books.finalize("acme", "01-01");
    expect(await books.archive()).toMatchObject({ months: 1 });
    await books.put("/customers/acme/budgets/daily", { period: "day", meter: "tokens", quantity: "100" });
    expect((await books.read("/customers/acme/budgets")).data).toMatchObject([{ used: "7" }]);
  });

  it("refuses a file that is missing or altered, and drops nothing on the strength of one", async () => {
    const books = await storyBooks({ ...envOf(), METERLINE_LOG_LEVEL: "silent" });
    const rows = await storedRows(books);
    await books.archive();
    const path = join(books.folder, books.files().find((name) => name.includes("events/month=2026-01")) as string);
    const bytes = readFileSync(path);
    const series = "/customers/acme/usage/series?from=2026-01-01&to=2026-02-01";
    writeFileSync(path, bytes.with(40, (bytes[40] as number) ^ 1));
    expect((await books.get(series)).body).toMatchObject({
      code: "archiveUnreadable",
      detail: expect.stringContaining("checksum"),
    });
    renameSync(path, `${path}.moved`);
    expect(await books.job("/replay", { customer: "acme" })).toMatchObject({
      status: "failed",
      error: expect.stringContaining("is missing"),
    });

    writeFileSync(path, bytes);
    await thawAll(books);
    renameSync(path, `${path}.moved`);
    expect((await books.post("/history/archive")).body).toMatchObject({ code: "archiveUnreadable" });
    expect(await storedRows(books)).toEqual(rows);
  });

  it("writes to no place that lacks the earlier files, as a folder that is not mounted does", async () => {
    const books = await storyBooks(envOf());
    const rows = await storedRows(books);
    await books.archive();
    await books.finalize("open", "01-01");
    await books.caughtUp();
    const { runtime } = books;
    const place = { kind: "folder", path: join(books.folder, "elsewhere") } as const;
    const elsewhere = { ...runtime, config: { ...runtime.config, archive: { place, retention: "P30D" } } };
    await expect(archiveHistory(elsewhere, NOW)).rejects.toMatchObject({ code: "archiveUnreadable" });
    expect([existsSync(place.path), await books.storedIds()]).toEqual([false, STAYING]);

    expect(await books.archive()).toMatchObject({ months: 1, rows: { events: 1 } });
    await thawAll(books);
    expect(await storedRows(books)).toEqual(expect.arrayContaining(rows));
  });

  it("thaws for the journal by itself, since a stream that has begun cannot be run again", async () => {
    const books = await storyBooks(envOf());
    await books.archive();
    await books.workers.stop();
    untilTestEnds(await startRoles(books.runtime, RATING));
    await books.send([use("late", "01-28", 100)]);
    await books.caughtUp();
    const month = { fromUs: Date.UTC(2026, 0) * 1000, toUs: Date.UTC(2026, 1) * 1000 };
    const streamed: object[] = [];
    for await (const entries of readJournal(books.runtime, { month })) streamed.push(...entries);
    await thawAll(books);
    expect(streamed).not.toEqual([]);
    expect(streamed).toEqual((await books.read("/journal?month=2026-01")).entries);
  });

  it("erases one customer from the files, wherever that meets a thaw", { timeout: 300_000 }, async () => {
    const books = await storyBooks(envOf());
    await books.archive();
    const before = await archivedRows(books);
    const originals = books
      .files()
      .map((name) => [join(books.folder, name), readFileSync(join(books.folder, name))] as const);
    const months = await archivedIn(books.runtime.db, undefined, {});
    const isOld = (row: string) => !row.includes('"timeUs":1772712000000123');
    for (let point = 1; ; point++) {
      const { race, runtime } = racedAt(books, point, () => eraseStoredOnly(books));
      await thaw(runtime, months);
      if (!race.happened) await eraseStoredOnly(books);
      await thawAll(books);
      const [stored, archived] = [(await storedRows(books)).filter(isOld), await archivedRows(books)];
      expect(
        [
          ...stored.filter((row) => row.includes("secret of acme")),
          ...archived.filter((row) => /secret of acme|acme-model/.test(row)),
        ],
        `at ${point}`,
      ).toEqual([]);
      expect(archived).toHaveLength(before.length);
      expect(archived.filter((row) => row.includes('"mid"'))).toEqual(before.filter((row) => row.includes('"mid"')));
      if (!race.happened) break;
      await books.archive();
      for (const [path, bytes] of originals) writeFileSync(path, bytes);
    }
  });

  it.each([
    ["before the usage", 0],
    ["before the invoices", 1],
    ["before the run", 2],
    ["while it was thawed", 3],
  ])("comes back whole from a backup taken %s", async (_, moment) => {
    const books = await openBooks({ ...envOf(), METERLINE_LOG_LEVEL: "silent" });
    const { runtime } = books;
    let restore = async () => {};
    const steps = [sendStory, finalizeStory, () => books.archive().then(() => thawAll(books)), books.archive];
    for (const [index, step] of steps.entries()) {
      if (index === moment) restore = await backUp(stack.databaseUrl, runtime.environment.schema);
      await step(books);
    }
    await books.send([use("after", "03-20", 1)]);
    const invoices = await books.read("/invoices?status=final");
    await books.workers.stop();
    await restore();
    await prepareEnvironment(runtime);
    expect(await recoverDatabase(runtime)).toMatchObject({ differences: [] });
    await startWorkers(runtime);
    await books.caughtUp();

    expect(await books.read("/invoices?status=final")).toEqual(invoices);
    await thawAll(books);
    expect(await expectBalanced(books)).toMatchObject({ events: { read: 16 }, leftOut: { archivedPeriodCount: 0 } });
    const rows = await storedRows(books);
    await books.archive();
    await expectEachRowOnce(books, rows);
  });
}
