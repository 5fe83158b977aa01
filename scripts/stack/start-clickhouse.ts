import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { nodePackages } from "./downloads.js";
import { freePort } from "./free-port.js";
import { urlAnswers } from "./probes.js";
import { projectRoot } from "./project-root.js";
import { ServerProcess } from "./server-process.js";

const CHDB = "chdb@3.4.0";

export interface LocalClickHouse {
  readonly url: string;
  kill(): Promise<void>;
  restart(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts the ClickHouse engine on 127.0.0.1. It runs one query at a time, and has no users and no replication. */
export async function startClickHouse(): Promise<LocalClickHouse> {
  const modules = await nodePackages(CHDB);
  const dir = await mkdtemp(join(tmpdir(), "meterline-clickhouse-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const server = new ServerProcess({
    name: "ClickHouse",
    command: process.execPath,
    args: [join(projectRoot, "scripts/stack/clickhouse-front.mjs"), modules, join(dir, "data"), String(port)],
    dir,
    logFile: join(dir, "clickhouse.log"),
    killSignal: "SIGKILL",
    isReady: () => urlAnswers(`${url}/ping`),
  });
  async function stop(): Promise<void> {
    await server.kill();
    await rm(dir, { recursive: true, force: true });
  }
  try {
    await server.restart();
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, kill: () => server.kill(), restart: () => server.restart(), stop };
}
