export * from "./arrivals.js";
export * from "./customer-names.js";
export * from "./gather.js";
export * from "./recent-events.js";
export * from "./sent-files.js";
export * from "./sent-rows.js";
export * from "./unread-records.js";
