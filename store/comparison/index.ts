export * from "./compare-invoices.js";
export * from "./shadow-bills.js";
