export * from "./archive-history.js";
export * from "./erase-from-archive.js";
export { lockArchive } from "./manifest.js";
export * from "./restore-archive.js";
export * from "./thaw.js";
