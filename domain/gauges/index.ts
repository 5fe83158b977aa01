export * from "./level-book.js";
export * from "./level-changes.js";
export * from "./measure-levels.js";
export * from "./memory-levels.js";
export * from "./open-held-periods.js";
export * from "./timeline.js";
