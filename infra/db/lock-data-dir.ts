import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { MeterlineError } from "../../domain/values/error.js";

const heldHere = new Set<string>();

/** Two processes on one embedded database would corrupt it. Returns the function that releases the lock. */
export function lockDataDir(dataDir: string): () => void {
  const path = resolve(join(dataDir, "owner.pid"));
  mkdirSync(dataDir, { recursive: true });
  if (existsSync(path)) {
    const owner = Number(readFileSync(path, "utf8"));
    // A restarted container gives its process the id that the killed one had.
    if (owner === process.pid ? heldHere.has(path) : isRunning(owner)) {
      const remedy = "Use that server's HTTP API, stop it, or name another folder with --data.";
      throw new MeterlineError("dataDirInUse", `${dataDir} is in use by process ${owner}. ${remedy}`);
    }
    rmSync(path);
  }
  writeFileSync(path, String(process.pid), { flag: "wx" });
  heldHere.add(path);
  return () => {
    heldHere.delete(path);
    rmSync(path, { force: true });
  };
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
