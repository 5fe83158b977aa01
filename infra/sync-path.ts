import { closeSync, fsyncSync, openSync, statSync } from "node:fs";

/** Puts a file's content, or a directory's names, on the disk. */
export function syncPath(path: string): void {
  const isWindows = process.platform === "win32";
  // Windows cannot sync a directory, nor a file that is open only for reading.
  if (isWindows && statSync(path).isDirectory()) return;
  const fd = openSync(path, isWindows ? "r+" : "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
