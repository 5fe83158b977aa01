export type { DenialReason } from "../../domain/enforcement/denial.js";
export type { Balance } from "../../domain/enforcement/lease.js";
export type { Policy } from "../../domain/enforcement/policy.js";
export type { Bucket } from "../../domain/enforcement/read-request.js";
export type { LeaseSource, PolicyResolver, UsageSink } from "./backend.js";
export { createEnforcer, type Enforcer } from "./enforcer.js";
export { EnforcementError, type Outcome, type Reservation } from "./outcome.js";
export type { EnforcerOptions } from "./settings.js";
export type { Signal } from "./signal.js";
