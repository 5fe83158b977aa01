export * from "./erase-customer.js";
export * from "./erased-before.js";
export * from "./finish-erasures.js";
export { redoErasure } from "./freeze-account.js";
export * from "./require-unerased.js";
