export * from "./explain.js";
export * from "./sum-facts.js";
