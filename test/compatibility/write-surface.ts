// `npm run write-surface` records what is public now.
import { writeFileSync } from "node:fs";
import { readSurface, SURFACE_FILE } from "./read-surface.js";

writeFileSync(SURFACE_FILE, `${(await readSurface()).join("\n")}\n`);
console.log(SURFACE_FILE);
