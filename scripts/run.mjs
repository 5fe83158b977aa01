// Runs a TypeScript entry file: node scripts/run.mjs FILE.ts [ARGUMENT...]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { join, relative } from "node:path";
import { privateBuild, root } from "./transpile.mjs";

const [entry, ...args] = process.argv.slice(2);
if (entry === undefined) {
  console.error("Usage: node scripts/run.mjs FILE.ts [ARGUMENT...]");
  process.exit(2);
}

const build = await privateBuild();
process.on("exit", build.remove);
const script = join(build.distDir, relative(root, entry).replace(/\.ts$/, ".js"));
if (!existsSync(script)) {
  console.error(`${entry} is not a TypeScript module in one of the project's source folders`);
  process.exit(2);
}

const child = spawn(process.execPath, ["--enable-source-maps", script, ...args], { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
const [code, signal] = await once(child, "exit");
process.exit(code ?? 128 + constants.signals[signal]);
