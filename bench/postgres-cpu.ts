import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpuSecondsOf } from "./measured-process.js";
import { query } from "./query.js";
import type { Bench } from "./scenario.js";

export async function postmasterOf(bench: Bench): Promise<number> {
  const [row] = await query<{ text: string }>(bench, "select pg_read_file('postmaster.pid') as text");
  return Number.parseInt(row?.text ?? "", 10);
}

/** Of all its processes, those that have ended included. */
export function postgresCpuSeconds(postmaster: number): number {
  const children = execFileSync("pgrep", ["-P", String(postmaster)], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map(Number);
  const times = [...children, postmaster].filter((pid) => existsSync(`/proc/${pid}`)).map(cpuSecondsOf);
  return times.reduce((sum, { own, children: ended }) => sum + own + ended, 0);
}
