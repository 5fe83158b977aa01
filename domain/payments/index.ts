export * from "./apply-credit.js";
export * from "./payment-request.js";
export * from "./standing.js";
export * from "./stripe-amounts.js";
export * from "./stripe-items.js";
