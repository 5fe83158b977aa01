export * from "./overdue.js";
export * from "./payment-rows.js";
export * from "./push-claims.js";
export * from "./push-queue.js";
export * from "./push-rows.js";
export * from "./receivables.js";
export * from "./record-payment.js";
export * from "./standings.js";
