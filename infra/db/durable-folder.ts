import { existsSync, fsyncSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { PGlite, type PGliteOptions } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { syncPath } from "../sync-path.js";

/** What is used of Emscripten's NODEFS. A stream on a directory has no descriptor of the host's. */
interface HostFiles {
  readonly stream_ops: { fsync?(stream: { readonly nfd?: number; readonly node: unknown }): number };
  realPath(node: unknown): string;
  /** Turns a failure into the error number that Postgres expects. */
  tryFSOperation(operation: () => void): void;
}

/** PGlite's file system answers `fsync` with success and does nothing. This one passes it on. */
class SyncingFs extends NodeFS {
  override async init(...args: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...args);
    const preRun = [...(emscriptenOpts.preRun ?? []), passOnSyncs];
    return { emscriptenOpts: { ...emscriptenOpts, preRun } };
  }
}

function passOnSyncs(module: unknown): void {
  const host = (module as { NODEFS: HostFiles }).NODEFS;
  host.stream_ops.fsync = ({ nfd, node }) => {
    host.tryFSOperation(() => (nfd === undefined ? syncPath(host.realPath(node)) : fsyncSync(nfd)));
    return 0;
  };
}

/** A commit reaches the disk before it returns. `-F` would turn that off, and `fdatasync` never leaves Emscripten. */
export function durableOptions(dataDir: string): Pick<PGliteOptions, "fs" | "startParams"> {
  const settings = ["fsync=on", "wal_sync_method=fsync", "min_wal_size=32MB", "max_wal_size=64MB"];
  return {
    fs: new SyncingFs(resolve(dataDir, "postgres")),
    startParams: [...PGlite.defaultStartParams.filter((word) => word !== "-F"), ...settings.flatMap((s) => ["-c", s])],
  };
}

/** Postgres syncs only what it changes, so the files that a folder starts with are synced here, once. */
export function syncFirstFiles(dataDir: string): void {
  const root = resolve(dataDir);
  const marker = join(root, "synced");
  if (existsSync(marker)) return;
  const postgres = join(root, "postgres");
  for (const name of readdirSync(postgres, { recursive: true, encoding: "utf8" })) syncPath(join(postgres, name));
  for (const path of [postgres, root]) syncPath(path);
  try {
    syncPath(dirname(root));
  } catch (error) {
    // A parent that cannot be read is not one in which this process has just made the folder.
    if ((error as NodeJS.ErrnoException).code !== "EACCES") throw error;
  }
  writeFileSync(marker, "");
}
