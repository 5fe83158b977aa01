import { mkdir, open, readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf } from "../../domain/values/index.js";
import { syncPath } from "../sync-path.js";
import type { FileStore } from "./file-store.js";

export function folderStore(root: string): FileStore {
  const partialOf = (name: string): string => join(root, `${name}.partial`);
  return {
    async put(name, bytes): Promise<void> {
      const path = join(root, name);
      const made = await mkdir(dirname(path), { recursive: true });
      const file = await open(partialOf(name), "w");
      try {
        await file.writeFile(bytes);
        await file.sync();
      } finally {
        await file.close();
      }
      await rename(partialOf(name), path);
      const top = dirname(made ?? path);
      for (let folder = dirname(path); folder.length > top.length; folder = dirname(folder)) syncPath(folder);
      syncPath(top);
    },
    get: (name) =>
      readFile(join(root, name)).catch((error: unknown) => {
        if (codeOf(error) !== "ENOENT") throw error;
        return undefined;
      }),
    async remove(name): Promise<void> {
      for (const path of [partialOf(name), join(root, name)]) await rm(path, { force: true });
    },
  };
}
