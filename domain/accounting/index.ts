export * from "./books.js";
export * from "./entries.js";
export * from "./focus-rows.js";
export * from "./month.js";
export * from "./month-figures.js";
export * from "./posting.js";
export * from "./postings-of.js";
export { PART_KINDS, type RevenuePart } from "./revenue-part.js";
