export * from "./burn-down.js";
export * from "./top-up-rules.js";
export * from "./wallet-transactions.js";
export * from "./wallets.js";
