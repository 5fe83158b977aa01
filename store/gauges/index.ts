export * from "./level-rows.js";
export * from "./replayed-levels.js";
export * from "./reread-levels.js";
export * from "./seals.js";
export * from "./stored-levels.js";
