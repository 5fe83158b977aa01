export * from "./logo.js";
export * from "./party-schemas.js";
