export * from "./compare-invoices.js";
