export * from "./close-month.js";
export * from "./focus-export.js";
export * from "./read-journal.js";
