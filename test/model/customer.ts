import {
  type Agreement,
  type AuditEvent,
  type Cycle,
  cycleAt,
  holds,
  type Span,
  spansOf,
  type Version,
} from "../../domain/audit/index.js";
import { negotiatedSchema } from "../../domain/catalog/index.js";
import { microsOf } from "./calendar.js";
import type { ModelInputs, SubscriptionDocument } from "./inputs.js";

export interface BilledCycle {
  readonly cycle: Cycle;
  readonly spans: readonly Span[];
  /** The rated ones, in arrival order. */
  readonly events: AuditEvent[];
}

const rowOf = ({
  id,
  amends,
  plan,
  start,
  end,
  timezone,
  overrides,
  discounts,
  markupPercent,
  trialEnd,
  addOn,
  quantity,
}: SubscriptionDocument) => ({
  ...negotiatedSchema.parse({ overrides, discounts, markupPercent, trialEnd, addOn, quantity }),
  id,
  amends,
  plan,
  startUs: microsOf(start),
  endUs: end ? microsOf(end) : null,
  timezone: timezone ?? null,
});

/** One customer's agreement, and the cycles that have been asked for. */
export class Customer {
  readonly agreement: Agreement;
  readonly cycles: BilledCycle[] = [];
  /** Its events that hold their identity, rated or not. Any of them may set a level. */
  readonly standing: AuditEvent[] = [];

  constructor(
    readonly name: string,
    versions: readonly Version[],
    private readonly inputs: ModelInputs,
  ) {
    const all = [...(inputs.catalog.subscriptions ?? []), ...(inputs.subscriptions ?? [])];
    const rowsOf = (owner: string) => all.filter(({ customer }) => customer === owner).map(rowOf);
    const memberships = (inputs.memberships ?? [])
      .filter(({ customer }) => customer === name)
      .map((each) => ({ ...each, subscriptions: rowsOf(each.payer) }));
    this.agreement = { versions, subscriptions: rowsOf(name), memberships };
  }

  cycleAt(timeUs: number): BilledCycle | undefined {
    const known = this.cycles.find(({ cycle }) => holds(cycle, timeUs));
    const cycle = known ? undefined : cycleAt(this.agreement, timeUs);
    if (!cycle) return known;
    const spans = spansOf(this.agreement, cycle, this.inputs.pinOf?.(this.name, cycle.startUs));
    this.cycles.push({ cycle, spans, events: [] });
    return this.cycles.at(-1);
  }

  /** Those with a rated event, and those before the limit that are subscribed or may hold a level, in order. */
  invoiced(limitUs: number): BilledCycle[] {
    const owed = new Set(this.cycles.filter(({ events }) => events.length > 0));
    for (const { startUs } of this.agreement.subscriptions) {
      let next = this.cycleAt(startUs);
      for (; next?.cycle.stretches[0].row && next.cycle.startUs < limitUs; next = this.cycleAt(next.cycle.endUs))
        owed.add(next);
    }
    const hasGauge = this.agreement.versions.some(({ spec }) =>
      Object.values(spec.meters).some(({ aggregation }) => aggregation === "timeWeighted"),
    );
    const ends = this.agreement.subscriptions.flatMap(({ endUs }) => endUs ?? []);
    for (const fromUs of hasGauge ? [...this.standing.map(({ timeUs }) => timeUs), ...ends] : []) {
      for (let next = this.cycleAt(fromUs); next?.cycle.startUs < limitUs; next = this.cycleAt(next.cycle.endUs))
        owed.add(next);
    }
    return [...owed].sort((a, b) => a.cycle.startUs - b.cycle.startUs);
  }
}
