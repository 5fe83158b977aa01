import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { builtPath } from "../support/cli.js";

const located = (name) => JSON.stringify(pathToFileURL(createRequire(import.meta.url).resolve(name)));
const WITH_DB = `
import Sqlite from ${located("better-sqlite3")};
import { Kysely, SqliteDialect } from ${located("kysely")};
const db = new Kysely({ dialect: new SqliteDialect({ database: new Sqlite(":memory:") }) });`;
/** A line that ends in a comment of JSON, which is its value. */
const SHOWN = /^(.+); \/\/ (["[].*|true|false)$/gm;

it.each([
  ["event-log.md", 2, WITH_DB],
  ["testing.md", 1, ""],
])("the examples of %s give the values that they show", async (page, blocks, prelude) => {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const code = [...text.matchAll(/^```[jt]s\n(.*?)^```/gms)]
    .slice(0, blocks)
    .map(([, block]) => block)
    .join("");
  const script = code
    .replace(SHOWN, "console.log(JSON.stringify($1));")
    .replace(/"meterline\/(\w+)"/g, (_, name) => JSON.stringify(pathToFileURL(builtPath(`sdk/${name}/index.ts`))));
  const cwd = mkdtempSync(join(tmpdir(), "examples-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const args = ["--input-type=module", "--eval", `${prelude}\n${script}`];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd });
  const printed = stdout.trim().split("\n");
  expect(printed.map((line) => JSON.parse(line))).toEqual([...code.matchAll(SHOWN)].map((line) => JSON.parse(line[2])));
});
