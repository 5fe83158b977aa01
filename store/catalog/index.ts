export * from "./catalog-cache.js";
export * from "./catalogs.js";
export * from "./compare-versions.js";
export * from "./served-catalog.js";
