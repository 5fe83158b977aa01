export * from "./alert-checks.js";
export * from "./alert-state.js";
export * from "./redo.js";
export * from "./spend-alerts.js";
export * from "./top-ups.js";
export * from "./webhook-claims.js";
export * from "./webhook-deliveries.js";
