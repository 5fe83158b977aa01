export * from "./current-cycle.js";
export * from "./read-series.js";
