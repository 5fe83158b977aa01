import { microsOf } from "../model/calendar.js";
import { computeBooks, type ModelBooks } from "../model/compute-books.js";
import type { ModelInputs } from "../model/inputs.js";
import { type Fields, Schedule } from "../model/schedule.js";
import type { Story } from "./stories.js";

/** Every event is before this. The cycles that start before it are billed. */
export const LAST = "2025-04-01T01:10:00Z";

export interface Request {
  readonly kind: "subscribe" | "amend" | "cancel";
  readonly at: string;
  readonly askedAt: string;
  readonly fields: Fields;
  /** A name for the subscription that it starts, amends or cancels. */
  readonly root: string;
}

/** The requests that make a story's changes, and the subscriptions that they should leave. */
export function agreed({ changes }: Pick<Story, "changes">): {
  requests: Request[];
  schedule: Schedule;
  addOn: Schedule;
} {
  const [main, extra] = [new Schedule("acme"), new Schedule("acme")];
  const requests = changes.flatMap(({ at, fields, anew, askedAt = at, addOn }, index): Request[] => {
    const [atUs, nowUs, id] = [microsOf(at), microsOf(askedAt), `s${index}`];
    const schedule = addOn ? extra : main;
    const root = schedule.at(atUs)?.root;
    if (addOn && (main.at(atUs) === undefined || (root === undefined && extra.roots().length > 0))) return [];
    if (fields === undefined) {
      if (root === undefined || schedule.at(atUs - 1)?.root !== root) return [];
      schedule.cancel(root, atUs, nowUs);
      if (!addOn) endWithMain(extra, main, atUs, nowUs);
      return [{ kind: "cancel", at, askedAt, fields: {}, root }];
    }
    if (root !== undefined && !anew) {
      schedule.amend(id, atUs, fields, nowUs);
      return [{ kind: "amend", at, askedAt, fields, root }];
    }
    const named = { ...(addOn ? { plan: "x", addOn } : { plan: "p" }), ...fields };
    const stated = Object.fromEntries(Object.entries(named).filter(([, value]) => value !== null));
    schedule.subscribe(id, atUs, stated, nowUs);
    return [{ kind: "subscribe", at, askedAt, fields: stated, root: id }];
  });
  return { requests, schedule: main, addOn: extra };
}

/** An add-on ends at a cancellation that leaves no main subscription, unless it starts only under a later one. */
function endWithMain(addOn: Schedule, main: Schedule, atUs: number, nowUs: number): void {
  const startsOf = (schedule: Schedule) => schedule.documents().map(({ start }) => microsOf(start));
  const resumesUs = Math.min(...startsOf(main).filter((us) => us >= atUs && main.at(us)));
  if (main.at(atUs) === undefined && startsOf(addOn)[0] < resumesUs) addOn.cancel(addOn.roots()[0], atUs, nowUs);
}

/** What `domain/audit/` makes of a story whose events arrive in its own order. */
export function audited(story: Story, more: Partial<ModelInputs> = {}): ModelBooks {
  const { schedule, addOn } = agreed(story);
  return computeBooks({
    catalog: story.catalog,
    laterVersions: story.versions.map(({ at, document }) => ({ document, effectiveUs: microsOf(at) })),
    subscriptions: [...schedule.documents(), ...addOn.documents()],
    grants: story.grants,
    events: story.events,
    arrival: LAST,
    billEmptyPeriodsBefore: LAST,
    ...more,
  });
}
