export * from "./compare-customer.js";
export * from "./comparison-schema.js";
export * from "./our-cycles.js";
export * from "./their-invoice.js";
