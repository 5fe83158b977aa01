export * from "./agreement.js";
export * from "./cycle.js";
export * from "./exact.js";
export * from "./levels.js";
export * from "./meter-cycle.js";
export * from "./purses.js";
export * from "./read-event.js";
export * from "./spans.js";
