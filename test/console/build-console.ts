import { rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { privateBuild, root } from "../../scripts/transpile.mjs";

/** A private copy of the product with a console built from today's source, whatever dist/ holds. */
export async function buildWithConsole() {
  const product = await privateBuild();
  const outDir = join(product.distDir, "console");
  // Where dist/ exists, this is a link into it.
  rmSync(outDir, { force: true });
  await build({ root: join(root, "console"), logLevel: "warn", build: { outDir, emptyOutDir: true } });
  return product;
}
