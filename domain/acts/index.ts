export * from "./catalog-change.js";
export * from "./entry.js";
export * from "./field-changes.js";
