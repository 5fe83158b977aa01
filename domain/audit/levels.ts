import type { MeterSpec } from "../metering/index.js";
import { textOf } from "../values/index.js";
import type { Exact } from "./exact.js";
import { type AuditEvent, propertyOf, readEvent } from "./read-event.js";

/** From the time of an event on, the group of the event `by` holds this much more. */
export interface Rise {
  readonly by: AuditEvent;
  readonly amount: Exact;
}

/** What each resource of a `timeWeighted` meter was last set to. It takes events in time order. */
export class Levels {
  readonly #last = new Map<string, Rise>();

  constructor(
    private readonly meter: MeterSpec,
    private readonly groupBy: readonly string[],
  ) {}

  /** The old level leaves its group, and the new one joins its own. */
  set(event: AuditEvent): Rise[] {
    const amount = readEvent(this.meter, event);
    if (amount === undefined || amount === "unreadable") return [];
    const names = this.meter.resource === undefined ? this.groupBy : [this.meter.resource];
    const resource = JSON.stringify(names.map((name) => textOf(propertyOf(event, name))));
    const [old, level] = [this.#last.get(resource), { by: event, amount }];
    if (old?.by.timeUs === event.timeUs && !winsTie(level, old)) return [];
    this.#last.set(resource, level);
    return old ? [{ by: old.by, amount: old.amount.neg() }, level] : [level];
  }

  standing(): Rise[] {
    return [...this.#last.values()];
  }
}

/** The higher level, then the greater id, then the greater source. */
function winsTie(a: Rise, b: Rise): boolean {
  if (!a.amount.eq(b.amount)) return a.amount.gt(b.amount);
  return a.by.id === b.by.id ? a.by.source > b.by.source : (a.by.id ?? "") > (b.by.id ?? "");
}
