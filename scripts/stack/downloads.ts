import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { projectRoot } from "./project-root.js";

export const KAFKA_VERSION = "4.4.0";
export const REGISTRY_VERSION = "2.3.1.Final";

const run = promisify(execFile);

/** The folder of Kafka's jars, fetched on first use. */
export function kafkaJars(): Promise<string> {
  return cached(`kafka-${KAFKA_VERSION}`, (dir) =>
    maven(dir, "dependency:copy-dependencies", [
      `--file=${join(projectRoot, "scripts/stack/pom.xml")}`,
      `-Dkafka.version=${KAFKA_VERSION}`,
    ]),
  );
}

/** The folder of the jar with Kafka's console tools, fetched on first use. It runs beside `kafkaJars`. */
export function kafkaToolsJar(): Promise<string> {
  return cached(`kafka-tools-${KAFKA_VERSION}`, (dir) =>
    maven(dir, "dependency:copy", [`-Dartifact=org.apache.kafka:kafka-tools:${KAFKA_VERSION}`]),
  );
}

/** The folder of the unpacked Apicurio registry, fetched on first use. */
export function registryJars(): Promise<string> {
  return cached(`registry-${REGISTRY_VERSION}`, async (dir) => {
    await maven(dir, "dependency:copy", [
      `-Dartifact=io.apicurio:apicurio-registry-app:${REGISTRY_VERSION}:tar.gz:all`,
    ]);
    const archive = join(dir, `apicurio-registry-app-${REGISTRY_VERSION}-all.tar.gz`);
    await run("tar", ["-xzf", archive], { cwd: dir });
    await rm(archive);
  });
}

/** The folder of the jars that a Maven project depends on, fetched on first use. */
export function mavenJars(name: string, pom: string): Promise<string> {
  return cached(name, (dir) => maven(dir, "dependency:copy-dependencies", [`--file=${pom}`]));
}

/** A folder for `PYTHONPATH` with these packages, each as `name==version`, fetched on first use. */
export function pythonPackages(...requirements: string[]): Promise<string> {
  return cached(requirements.join("+"), async (dir) => {
    await run("python3", ["-m", "pip", "install", "--quiet", "--target", dir, ...requirements]);
  });
}

/** A folder whose `node_modules` has these packages, each as `name@version`, fetched on first use. */
export function nodePackages(...packages: string[]): Promise<string> {
  return cached(packages.join("+").replaceAll("/", "-"), async (dir) => {
    await run("npm", ["install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", ...packages]);
  });
}

/** A folder whose `bin` has a program of conda-forge, as `name=version`, that runs from any path. Fetched on first use. */
export function condaPackage(requirement: string): Promise<string> {
  return cached(requirement, async (dir) => {
    const channel = ["--override-channels", "--channel", "conda-forge"];
    await rm(dir, { recursive: true });
    await run("micromamba", ["create", "--yes", "--quiet", "--prefix", dir, ...channel, requirement]);
  });
}

/** A folder gets its final name only when whole, so an interrupted or concurrent download is harmless. */
async function cached(name: string, fill: (dir: string) => Promise<void>): Promise<string> {
  const downloads = join(projectRoot, ".cache/downloads");
  const target = join(downloads, name);
  if (existsSync(target)) return target;
  console.error(`Downloading ${name} (first run only)`);
  await mkdir(downloads, { recursive: true });
  const partial = await mkdtemp(`${target}.partial-`);
  try {
    await fill(partial);
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { recursive: true, force: true });
    if (!existsSync(target)) throw error;
  }
  return target;
}

async function maven(dir: string, goal: string, args: string[]): Promise<void> {
  try {
    await run("mvn", ["--batch-mode", "--quiet", goal, `-DoutputDirectory=${dir}`, ...args], { cwd: dir });
  } catch (cause) {
    // Maven reports its errors on standard output.
    throw new Error(`mvn ${goal} failed:\n${(cause as { stdout?: string }).stdout ?? ""}`, { cause });
  }
}
