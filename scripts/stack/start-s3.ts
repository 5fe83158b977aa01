import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { condaPackage } from "./downloads.js";
import { freePort } from "./free-port.js";
import { urlAnswers } from "./probes.js";
import { ServerProcess } from "./server-process.js";

const SEAWEEDFS = "seaweedfs=4.18";
const [ACCESS_KEY, SECRET_KEY] = ["local-access-key", "local-secret-key"];

export interface LocalS3 {
  /** The variables that reach it. */
  readonly env: Readonly<Record<string, string>>;
  kill(): Promise<void>;
  restart(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts SeaweedFS on 127.0.0.1, with its telemetry off. It checks signatures, and makes a bucket at its first file. */
export async function startS3(): Promise<LocalS3> {
  const command = join(await condaPackage(SEAWEEDFS), "bin/weed");
  const dir = await mkdtemp(join(tmpdir(), "meterline-s3-"));
  const identity = {
    name: "local",
    credentials: [{ accessKey: ACCESS_KEY, secretKey: SECRET_KEY }],
    actions: ["Admin"],
  };
  await writeFile(join(dir, "s3.json"), JSON.stringify({ identities: [identity] }));
  const ports = new Map<string, number>();
  for (const part of ["master", "volume", "filer", "s3"])
    for (const name of [`${part}.port`, `${part}.port.grpc`]) ports.set(name, await freePort());
  const url = `http://127.0.0.1:${ports.get("s3.port")}`;
  const server = new ServerProcess({
    name: "SeaweedFS",
    command,
    args: [
      "server",
      "-s3",
      `-dir=${dir}`,
      `-s3.config=${join(dir, "s3.json")}`,
      ...["-ip", "-ip.bind", "-s3.ip.bind"].map((flag) => `${flag}=127.0.0.1`),
      ...[...ports].map(([name, port]) => `-${name}=${port}`),
      "-s3.port.iceberg=0",
      "-master.telemetry=false",
      "-master.volumeSizeLimitMB=64",
      "-volume.max=32",
    ],
    dir,
    logFile: join(dir, "seaweedfs.log"),
    killSignal: "SIGKILL",
    isReady: () => urlAnswers(`${url}/healthz`),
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
  const env = { AWS_ENDPOINT_URL_S3: url, AWS_ACCESS_KEY_ID: ACCESS_KEY, AWS_SECRET_ACCESS_KEY: SECRET_KEY };
  return { env, kill: () => server.kill(), restart: () => server.restart(), stop };
}
