import type { FactCause } from "../facts/fact-draft.js";
import type { Decimal } from "../values/decimal.js";
import { LEASE_ID } from "./lease.js";

export interface RatedOnLease {
  readonly customer: string;
  readonly meter: string;
  readonly id: string;
  units: Decimal;
  /** An event feeds each charge on its meter, one after another, and its units count once. */
  lastCause: FactCause | undefined;
}

/** What one transaction rates under each lease. The ids are as the events give them, and may name no lease. */
export class LeaseUsage {
  readonly #byLease = new Map<string, RatedOnLease>();

  add(cause: FactCause, meter: string, units: Decimal): void {
    const { customer, leases } = cause.event;
    const id = leases?.[meter];
    if (typeof id !== "string" || !LEASE_ID.test(id)) return;
    const key = `${customer}\0${meter}\0${id}`;
    const usage = this.#byLease.get(key) ?? { customer, meter, id, units: 0n, lastCause: undefined };
    if (usage.lastCause !== cause) usage.units += units;
    usage.lastCause = cause;
    this.#byLease.set(key, usage);
  }

  list(): RatedOnLease[] {
    return [...this.#byLease.values()];
  }
}
