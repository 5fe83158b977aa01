// Makes a fresh clone ready. It runs before anything is installed, so it imports only Node's own modules.
//   --build   also builds dist/
//   --native  also builds the native module that some tests use, which can take minutes
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const root = fileURLToPath(new URL("..", import.meta.url));
const { values: options } = parseArgs({ options: { build: { type: "boolean" }, native: { type: "boolean" } } });

/**
 * Runs a program with all its output on standard error.
 * @param {string} command
 * @param {string[]} args
 * @returns {boolean} whether it succeeded
 */
function run(command, args) {
  // On Windows npm is a batch file.
  const shell = process.platform === "win32" && command === "npm";
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], shell });
  if (error) throw error;
  return status === 0;
}

/** @returns {boolean} whether npm's record of node_modules has every locked package that this platform needs */
function dependenciesAreCurrent() {
  const record = join(root, "node_modules/.package-lock.json");
  if (!existsSync(record)) return false;
  const installed = JSON.parse(readFileSync(record, "utf8")).packages;
  const locked = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8")).packages;
  return Object.entries(locked).every(([path, { version, optional }]) =>
    path in installed ? installed[path].version === version : path === "" || optional,
  );
}

/** @returns {boolean} */
function sqliteLoads() {
  const probe = 'new (require("better-sqlite3"))(":memory:")';
  return spawnSync(process.execPath, ["--eval", probe], { cwd: root }).status === 0;
}

if (!dependenciesAreCurrent()) {
  console.error("Installing dependencies");
  // Without install scripts, a first run needs no compiler.
  if (!run("npm", ["install", "--no-save", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"])) {
    process.exit(1);
  }
}
if (options.native && !sqliteLoads()) {
  console.error("Building better-sqlite3 (first run only)");
  // package.json denies its install script, so that installing Meterline from git needs no compiler.
  if (!run("npm", ["--prefix", "node_modules/better-sqlite3", "run", "install"])) {
    console.error("better-sqlite3 did not build, so its tests will fail. It needs Python, make and a C++ compiler.");
  }
}
if (options.build && !run(process.execPath, ["scripts/build.mjs", "--fast"])) process.exit(1);
