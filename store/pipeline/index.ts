export * from "./batch-size.js";
export * from "./claims.js";
export * from "./fatal-records.js";
export * from "./identity-claims.js";
export * from "./recent-keys.js";
export * from "./verdicts.js";
