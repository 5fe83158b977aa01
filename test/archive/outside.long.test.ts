import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { decimal } from "../../domain/values/index.js";
import { type ArchivePlace, openFileStore } from "../../infra/archive/file-store.js";
import { nodePackages, startS3 } from "../../scripts/stack/index.js";
import { eraseFromArchive } from "../../store/archive/index.js";
import { runCli } from "../support/cli.js";
import { describeOnStack, describeWithPrograms } from "../support/stack.js";
import { archivedRows, catalogAt, storedRows, storyBooks, use } from "./archive-fixtures.js";

/** DuckDB with no extension to fetch. Each row is an array of texts. */
async function openDuckDb() {
  const modules = await nodePackages("@duckdb/node-api@2.0.0-r.1");
  const { DuckDBInstance } = createRequire(join(modules, "index.js"))("@duckdb/node-api");
  const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false" });
  const connection = await instance.connect();
  onTestFinished(() => instance.closeSync());
  return async (query: string): Promise<string[][]> => (await connection.runAndReadAll(query)).getRowsJson();
}

describeOnStack("the archive's files", () => {
  it("give DuckDB exact decimals, and facts that add up to their invoices", { timeout: 600_000 }, async () => {
    const query = await openDuckDb();
    const books = await storyBooks();
    await books.send([use("huge", "01-11", "99999999999999999999.999999999999999999", "huge")]);
    await books.finalize("huge", "01-01");
    await books.archive();
    const table = (name: string) => `'${books.folder}/${books.runtime.environment.key}/${name}/*/*.parquet'`;

    expect(
      await query(`select id, quantity::text, typeof(quantity), epoch_us(event_time)::text, properties ->> 'note', month
                   from ${table("events")} where id in ('a3', 'huge') order by id`),
    ).toEqual([
      ["a3", "0.000000000000000001", "DECIMAL(38,18)", "1769342400000123", 'secret of acme ☃ "\\', "2026-01"],
      [
        "huge",
        "99999999999999999999.999999999999999999",
        "DECIMAL(38,18)",
        "1768132800000123",
        'secret of huge ☃ "\\',
        "2026-01",
      ],
    ]);
    const sums = await query(`select invoice_id, round(sum(sign * (total_cost - credit_amount)), 2)::text
                              from ${table("facts")} where customer <> 'huge' group by 1`);
    const finals = (await books.invoices()).filter(({ status, customer }) => status === "final" && customer !== "huge");
    expect(finals).toHaveLength(3);
    expect(Object.fromEntries(sums)).toEqual(Object.fromEntries(finals.map(({ id, total }) => [id, total])));
    const [[cost, figures] = []] = await query(
      `select total_cost, figures from ${table("facts")} where raw_event_id = 'huge'`,
    );
    expect([cost, decimal(figures?.split(",")[4] as string)]).toEqual([null, 2n * (10n ** 38n - 1n)]);
    expect(await query(`select raw_event_id from ${table("replayed")}`)).toEqual([["a2"]]);
  });

  describeWithPrograms(["micromamba"], "in S3", () => {
    it("are written, thawed and erased, and an outage or a wrong key drops nothing", { timeout: 600_000 }, async () => {
      const s3 = await startS3();
      onTestFinished(s3.stop);
      const env = { ...s3.env, METERLINE_ARCHIVE_URL: "s3://bills/old (2026)", METERLINE_LOG_LEVEL: "silent" };
      const books = await storyBooks(env);
      // It makes the bucket.
      const store = await openFileStore(books.runtime.config.archive?.place as ArchivePlace);
      await store.put("first", Buffer.from("file"));
      const rows = await storedRows(books);
      const wrong = await runCli(["history", "archive"], { env: { ...books.env, AWS_SECRET_ACCESS_KEY: "wrong" } });
      expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining("403 SignatureDoesNotMatch") });
      await s3.kill();
      expect((await books.post("/history/archive")).body).toMatchObject({ status: 503, code: "archiveUnavailable" });
      expect(await storedRows(books)).toEqual(rows);

      await s3.restart();
      await expect.poll(async () => (await books.post("/history/archive")).body).toMatchObject({ skipped: 0 });
      expect([...(await storedRows(books)), ...(await archivedRows(books))].sort()).toEqual(rows.toSorted());
      await books.post("/history/thaw", {});
      expect(await storedRows(books)).toEqual(rows);
      await eraseFromArchive(books.runtime, "acme", Infinity);
      expect((await archivedRows(books)).join()).not.toMatch(/secret of acme|acme-model/);
    });
  });
});

it("the commands archive a data folder, and explain its invoice from the files", { timeout: 300_000 }, async () => {
  const cwd = mkdtempSync(join(tmpdir(), "meterline-archive-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const env = { METERLINE_RETENTION: "P30D", METERLINE_ARCHIVE_URL: `file://${cwd}/archive` };
  const run = async (command: string) => {
    const result = await runCli(command.split(" "), { cwd, env });
    expect(result, command).toMatchObject({ code: 0 });
    return result.stdout;
  };
  writeFileSync(join(cwd, "catalog.json"), JSON.stringify({ ...catalogAt("2"), subscriptions: [] }));
  writeFileSync(join(cwd, "usage.jsonl"), JSON.stringify(use("a1", "01-05", 10)));
  await run("catalog apply catalog.json");
  await run("send usage.jsonl");
  const id = (await run("invoice list --customer acme")).match(/[\da-f-]{32,}/)?.[0];
  await run(`invoice finalize ${id}`);
  const explained = await run(`explain ${id}`);
  expect(await run("history archive")).toBe("Archived 1 customer month. Wrote 1 event and 2 facts to 2 files.\n");
  expect(await run("reconcile")).toContain("Left out: the events and facts of 1 archived period.");
  expect(await runCli(["explain", `${id}`], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("set METERLINE_ARCHIVE_URL"),
  });
  expect(await run(`explain ${id}`)).toBe(explained);
});
