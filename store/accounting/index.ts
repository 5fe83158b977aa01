export * from "./close-month.js";
export * from "./focus-export.js";
export { closedUntil } from "./journal-pages.js";
export * from "./read-figures.js";
export * from "./read-journal.js";
