export * from "./arrival-columns.js";
export * from "./claims.js";
export * from "./memory-books.js";
export * from "./rate-batch.js";
