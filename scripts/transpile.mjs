import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { transform } from "esbuild";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const PRODUCT_FOLDERS = ["domain", "infra", "store", "services", "sdk", "cli"];

/**
 * The TypeScript modules in some folders, relative to the root.
 * @param {string[]} folders
 * @returns {string[]}
 */
export function sourceFiles(folders) {
  return folders
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)))
    .filter((file) => file.endsWith(".ts") && !/\.(d|test)\.ts$/.test(file));
}

/**
 * Transpiles file by file, with no bundling: worker threads are started by the path of a sibling module.
 * @param {string[]} files
 * @param {string} outDir
 * @param {import("esbuild").TransformOptions} [options]
 * @returns {Promise<string[]>} one message for each file that failed
 */
export async function transpile(files, outDir, options = {}) {
  const tsconfigRaw = await readFile(join(root, "tsconfig.json"), "utf8");
  const failures = [];
  const transpileOne = async (file) => {
    const sourcefile = join(root, file);
    let code;
    try {
      const source = await readFile(sourcefile, "utf8");
      ({ code } = await transform(source, { loader: "ts", target: "node20", tsconfigRaw, sourcefile, ...options }));
    } catch (error) {
      // Node quotes the line that it cannot parse, so whoever imports this module sees the reason.
      code = `Cannot transpile ${file}: ${error.message.replaceAll("\n", " ")}`;
      failures.push(code);
    }
    const target = join(outDir, file.replace(/\.ts$/, ".js"));
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, code);
  };
  await Promise.all(files.map(transpileOne));
  return failures;
}

/**
 * Transpiles the checkout into a folder that no other run shares, laid out like the installed package.
 * A file that does not transpile fails only the programs that import it.
 * @returns {Promise<{ distDir: string, remove: () => void }>}
 */
export async function privateBuild() {
  mkdirSync(join(root, ".cache/runs"), { recursive: true });
  const dir = mkdtempSync(join(root, ".cache/runs/run-"));
  const distDir = join(dir, "dist");
  await transpile(sourceFiles([...PRODUCT_FOLDERS, "bench", "scripts", "test"]), distDir, { sourcemap: "inline" });
  for (const path of ["package.json", "schemas", "examples", "dist/console"]) {
    if (existsSync(join(root, path))) symlinkSync(join(root, path), join(dir, path));
  }
  return { distDir, remove: () => rmSync(dir, { recursive: true, force: true }) };
}
