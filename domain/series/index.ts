export * from "./buckets.js";
export * from "./check-shown.js";
export * from "./forecast.js";
export * from "./limits.js";
export * from "./series-rows.js";
export * from "./walk-cycle.js";
