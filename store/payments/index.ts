export * from "./payment-rows.js";
