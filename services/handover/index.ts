export * from "./handover.js";
export * from "./inbox.js";
