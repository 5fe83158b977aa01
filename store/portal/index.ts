export * from "./links.js";
export * from "./reach.js";
export * from "./summary.js";
