export * from "./archive-history.js";
export * from "./erase-from-archive.js";
export * from "./restore-archive.js";
export * from "./thaw.js";
