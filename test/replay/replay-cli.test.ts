import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runCli } from "../support/cli.js";
import { stackEnv } from "../support/meterline.js";
import { catalogAt, event, replayBooks } from "./replay-fixtures.js";

test("a catalog is tried by a dry run, and --reprice asks before it promotes", async () => {
  const env = stackEnv();
  const books = await replayBooks({ env });
  await books.send([event(1, { quantity: 3 })]);
  const dir = mkdtempSync(join(tmpdir(), "meterline-replay-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const file = join(dir, "catalog.json");
  writeFileSync(file, JSON.stringify(catalogAt(2)));

  const tried = await runCli(["replay", "start", "--catalog", file, "--dry-run", "--json"], { env });
  expect(JSON.parse(tried.stdout)).toMatchObject({ status: "ready", diff: { data: [{ after: "6.00" }] } });
  const declined = await runCli(["catalog", "apply", file, "--reprice"], { env, input: "n\n" });
  expect(declined).toMatchObject({ code: 3, stdout: expect.stringContaining("3.00 becomes 6.00") });
  expect(await books.billed()).toBe(3);
  expect(await runCli(["catalog", "apply", file, "--reprice"], { env, input: "y\n" })).toMatchObject({ code: 0 });
  expect(await books.billed()).toBe(6);
});
