export * from "./change-subscription.js";
export * from "./open-periods.js";
export * from "./redo.js";
export * from "./set-parent.js";
export * from "./subscription-changes.js";
export * from "./subscriptions.js";
export * from "./upgrade-cycles.js";
