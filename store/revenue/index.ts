export * from "./open-figure.js";
export * from "./read-revenue.js";
export * from "./revenue-schemas.js";
