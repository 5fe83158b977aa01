export * from "./acting.js";
export * from "./list-acts.js";
