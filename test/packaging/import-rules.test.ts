import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { projectRoot } from "../../infra/stack/index.js";

/** The folder of the importing file, what it imports, and whether it may. */
const CASES: [string, string, boolean][] = [
  ["domain/a", "../b/x.js", true],
  ["domain/a", "../../infra/clock.js", false],
  ["domain/a/b", "../../../store/x.js", false],
  ["domain/a", "kafkajs", false],
  ["infra", "../domain/a/x.js", true],
  ["infra", "../store/x.js", false],
  ["infra/db", "kafkajs", false],
  ["infra/log/kafka", "kafkajs/src/protocol/error.js", true],
  ["infra/log", "../../services/a/index.js", false],
  ["store", "../infra/db/x.js", true],
  ["store", "../services/a/index.js", false],
  ["store", "kafkajs/src/x.js", false],
  ["services/a", "../b/index.js", true],
  ["services/a", "../../store/x.js", true],
  ["services/a", "../b/x.js", false],
  ["services/a", "../b/routes/index.js", false],
  ["services/a", "../../services/b/x.js", false],
  ["services/a", "../../cli/x.js", false],
  ["services/a/routes", "../app.js", true],
  ["services/a/routes", "../../b/index.js", true],
  ["services/a/routes", "../../b/x.js", false],
  ["sdk/a", "../../services/a/x.js", false],
  ["cli", "../services/a/index.js", true],
  ["cli", "../services/a/x.js", false],
  ["cli", "../test/support/x.js", false],
];

it("the linter refuses the imports that cross a boundary, and only those", () => {
  const dir = mkdtempSync(join(tmpdir(), "meterline-imports-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  copyFileSync(join(projectRoot, "biome.json"), join(dir, "biome.json"));
  const files = CASES.map(([folder, specifier], index) => {
    const file = `${folder}/case-${index}.ts`;
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), `export { x } from "${specifier}";\n`);
    return file;
  });
  const biome = join(projectRoot, "node_modules/@biomejs/biome/bin/biome");
  const args = [biome, "lint", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
  const { stdout } = spawnSync(process.execPath, args, { cwd: dir, encoding: "utf8" });
  expect(CASES.map(([folder, specifier], index) => [folder, specifier, !stdout.includes(files[index])])).toEqual(CASES);
});
